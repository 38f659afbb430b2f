"""Presets that share an account."""

import pytest

from swarm_pipeline_tests.builders import store_closes

DAY = {"preset": "day", "label": "day1000"}


@pytest.mark.parametrize("watching", ["day", "swing", "debate"])
def test_each_position_trails_the_best_close_by_the_preset_that_opened_it(desk, alpaca, store, watching):
    desk.send("buy 50 A")
    desk.send("buy 50 B", preset="debate", label="debate")
    alpaca.move(A=118.0, B=56.0)
    desk.watch(watching)
    assert [stop["stop_price"] for each in "AB" for stop in alpaca.stops(each)] == pytest.approx([93, 47.5], abs=0.02)
    store_closes(store, alpaca.now.date(), A=[112, 115, 104], B=[56, 56, 56])
    alpaca.move(A=104.0)
    alpaca.next_day(3)
    desk.watch(watching)
    assert [stop["stop_price"] for each in "AB" for stop in alpaca.stops(each)] == pytest.approx(
        [97.75, 47.5], abs=0.02
    )


def test_a_day_trade_and_an_overnight_position_never_mix(desk, alpaca):
    desk.send("buy 50 A")
    desk.send("buy 50 B", **DAY)
    assert desk.send("buy 5 A", **DAY)[0].rules == desk.send("buy 5 B")[0].rules == ("other_preset",)
    alpaca.now = alpaca.now.replace(hour=15, minute=46)
    desk.watch("day")
    assert alpaca.held == {"A": 50}


def test_what_is_bought_after_a_day_trade_has_ended_is_kept_overnight(desk, alpaca):
    desk.send("buy 50 B", **DAY)
    alpaca.move(B=52.0)
    alpaca.next_day()  # a day trade's target is followed by no rest
    assert not alpaca.held and desk.send("buy 20 B")[0].status == "sent"
    alpaca.now = alpaca.now.replace(hour=15, minute=46)
    desk.watch("day")
    alpaca.next_day()
    assert desk.watch("day").positions["B"].stop < 49 and alpaca.held == {"B": 20}
