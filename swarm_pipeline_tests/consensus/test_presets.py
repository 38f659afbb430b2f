"""Each way to agree, with a model, from the commands to the orders."""

import pandas as pd
import pytest

from swarm_pipeline_tests.stand_ins.opinions import opinionated

WORKINGS = {"swing": "track_record", "debate": "debate_scores", "committee": "allocations"}


@pytest.mark.parametrize("preset", WORKINGS)
def test_a_backfill_in_two_ranges_gives_the_orders_of_a_backtest(generated_home, model_server, swarm, tmp_path, preset):
    model_server.respond = opinionated
    with (generated_home.path / "swarm.toml").open("a") as settings:
        settings.write(f'preset = "{preset}"\nconsensus = {{ horizon = 1, committee = {{ planner = true }} }}\n')

    printed = swarm("backtest", "--start", "2024-12-20", "--end", "2024-12-30", "--out", tmp_path / "out")
    assert printed.count("Model estimate") == (3 if preset == "committee" else 1)
    swarm("backfill", "--start", "2024-12-27", "--end", "2024-12-30")
    swarm("backfill", "--start", "2024-12-20", "--end", "2024-12-26")

    tested, filled = pd.read_csv(tmp_path / "out/orders.csv"), pd.DataFrame(swarm("show", "orders", "--json"))
    columns = ["date", "ticker", "action", "quantity", "price", "status", "reason"]
    pd.testing.assert_frame_equal(filled[columns], tested[columns], check_dtype=False)
    assert "approved" in set(tested.status)
    assert len({row["date"] for row in swarm("show", WORKINGS[preset], "--json")}) == 6
    ages = {row["answer_age"] for row in swarm("show", "signals", "--json")} - {None}
    assert bool(ages) == (preset != "debate")  # there the model argues over the scorecards
