from concurrent.futures import ThreadPoolExecutor

import pytest

from swarm_pipeline.store.answers import AnswerStore
from swarm_pipeline_tests.llm.questions import questions
from swarm_pipeline_tests.stand_ins.openai import completion

GOOD = '{"title": "Fine", "stars": 4}'
# A call is held at $0.16 and costs $0.10.
PRICED = {"prices": {"stand-in": (0, 1000)}, "reasoning_tokens": 0}


@pytest.fixture(autouse=True)
def dime_a_call(model_server):
    model_server.respond = lambda *_: completion(GOOD, completion_tokens=100)


def answered(answers):
    return sum(answer.value is not None for answer in answers)


def all_refused_for(reason, answers):
    """Calls run side by side, so any of them may be the ones that the budget still covers."""
    return {reason in answer.failure for answer in answers if answer.value is None} == {True}


def spent(home):
    return sum(spend.cost for spend in AnswerStore(home).spend_by_day().values())


def test_budgets_span_runs_and_renew(models, set_clock, reports):
    def run(day):
        set_clock(f"{day} 09:25")
        return models(daily_budget=1, monthly_budget=1.5, **PRICED).ask(questions(30))

    answers = run("2024-09-11")
    assert "It may stop at the budget" in reports[0]
    assert answered(answers) == answered(run("2024-09-11")) == 9
    assert all_refused_for("daily budget of $1 is used up", answers)
    answers = run("2024-09-12")
    assert answered(answers) == 14
    assert all_refused_for("monthly budget of $1.5", answers)
    assert answered(run("2024-10-01")) == 23


def test_runs_side_by_side_share_one_budget(models, home, model_server):
    runs = [models(daily_budget=1, **PRICED) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda number: runs[number].ask(questions(10, first=10 * number)), range(3)))
    assert 0.5 < spent(home) == pytest.approx(0.1 * model_server.count()) and spent(home) <= 1


def test_a_free_model_still_has_a_token_budget(models):
    answers = models(daily_tokens=1000, reasoning_tokens=0, daily_budget=0).ask(questions(10))
    assert answered(answers) == 4
    assert all_refused_for("llm.daily_tokens", answers)


def test_the_cost_that_a_server_reports_is_the_one_counted(models, model_server, home):
    model_server.respond = lambda *_: completion(GOOD, cost=0.03)
    models(**PRICED).ask(questions(2))
    assert spent(home) == pytest.approx(0.06)


@pytest.mark.parametrize(
    ("fault", "cost"),
    [
        (500, 0),
        ("cut_off", 0.32),
        (completion("{", completion_tokens=100), 0.2),
        (completion(GOOD, prompt_tokens=-5), 0.16),
    ],
)
def test_a_call_that_may_have_been_billed_is_counted(models, model_server, home, fault, cost):
    model_server.fail(fault)
    models(**PRICED).ask(questions(1))
    assert spent(home) == pytest.approx(cost)
