from hypothesis import given
from hypothesis import strategies as st

from swarm_pipeline.core.pacer import Pacer


def test_a_call_waits_only_until_there_is_room():
    pacer = Pacer(requests_per_minute=2, tokens_per_minute=100)
    calls = [(10, 0), (10, 5), (10, 6), (95, 7), (500, 8), (1, 400)]
    assert [pacer.book(tokens, now) for tokens, now in calls] == [0, 5, 60, 120, 180, 400]


@given(st.lists(st.tuples(st.integers(1, 100), st.integers(0, 40)), max_size=40))
def test_no_minute_holds_too_much(calls):
    pacer, now, booked = Pacer(5, 200), 0, []
    for tokens, pause in calls:
        now += pause
        booked.append((pacer.book(tokens, now), tokens))
        assert booked[-1][0] >= now
    for start, _ in booked:
        minute = [tokens for other, tokens in booked if start <= other < start + 60]
        assert len(minute) <= 5 and sum(minute) <= 200
