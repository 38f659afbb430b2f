"""Chosen sequences of the trading model's events, which a few hundred random ones would seldom hold."""

import pytest

from swarm_pipeline.brokers.alpaca import balance, lots, mirror
from swarm_pipeline.brokers.alpaca.exits import Exits
from swarm_pipeline.brokers.alpaca.protection import Protection
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.orders import Action, ProposedOrder
from swarm_pipeline.live.session import Session
from swarm_pipeline.risk import rules
from swarm_pipeline_tests.live.desk import point_at
from swarm_pipeline_tests.live.trading_model import BOUGHT_CHEAPLY, MOVED_IN, Trading, Trouble

NONE, REFUSED, CRASH = Trouble(), Trouble(refusal="everything"), Trouble(crash_in=3)
LOST, BACKUP, OTHER_HOME = (("the_records_change", each) for each in ("lost", "backup", "second home"))
OTHER_SHARES = ("the_user_moves_other_shares",)


def lie(name, times=99, after=0):
    return Trouble(lie=(name, times, after))


def start(users=0, side=Action.BUY, trouble=NONE):
    return "begin", users, side, [trouble]


def split(symbol, ratio, trouble=NONE, listed=True):
    return "the_security_changes", symbol, ("split", ratio, listed), trouble


def paper_split(symbol, ratio, trouble=NONE):
    return "the_security_changes", symbol, ("split of the price alone", ratio, True), trouble


def change(symbol, kind, ratio=1, trouble=NONE):
    return "the_security_changes", symbol, (kind, ratio, kind == "spin-off"), trouble


def send(action, shares, symbol, trouble=NONE):
    return "send", [ProposedOrder(symbol, Action(action), shares, "")], [trouble]


def flatten(trouble=NONE):
    return "halt_or_resume", True, trouble


def move(symbol, factor, new_day=True):
    return "time_passes", symbol, factor, new_day


def drop(symbol):
    return "the_broker_drops_our_orders", symbol


def user_trades(shares):
    return "the_user_trades", shares


NO_ORDERS, SHORT = lie("no orders"), Action.SHORT
SEQUENCES = {
    "an empty list hides the sale just sent": [start(MOVED_IN), drop("B"), flatten(NO_ORDERS)],
    "an empty list meets new records": [start(), drop("A"), move("A", 1.02), LOST, ("monitor", NO_ORDERS)],
    "the list empties while records are rebuilt": [
        start(MOVED_IN),
        split("A", 1 / 4),
        LOST,
        ("monitor", lie("no orders", after=4)),
    ],
    "an empty list hides the other home's sale": [
        start(MOVED_IN),
        drop("B"),
        OTHER_HOME,
        send("sell", 500, "B"),
        OTHER_HOME,
        flatten(NO_ORDERS),
    ],
    "a history without legs": [start(MOVED_IN), move("A", 0.9), LOST, ("monitor", lie("orders without legs"))],
    "a flatten waits for an unreadable history": [
        start(),
        move("A", 1.02),
        LOST,
        flatten(lie("orders without a status")),
    ],
    "new records and a wrong side": [
        start(0, SHORT),
        paper_split("A", 1 / 8),
        LOST,
        ("monitor", lie("the other side")),
    ],
    "new records and no marks": [
        start(0, SHORT),
        split("A", 1 / 4, Trouble(refusal="pairs")),
        move("B", 1.02),
        LOST,
        ("monitor", lie("null marks")),
    ],
    "new records and a wrong cost": [start(MOVED_IN), LOST, send("buy", 30, "B", lie("costs at a quarter", 1))],
    "a split that no order has followed": [start(MOVED_IN), split("B", 4, REFUSED), LOST],
    "and a price that has moved since": [start(0, SHORT), split("A", 1.5, REFUSED), LOST, move("A", 1.25, False)],
    "and the user's purchases since": [
        start(),
        split("B", 1 / 4, REFUSED, listed=False),
        user_trades(8),
        user_trades(8),
        LOST,
    ],
    "a split after a merger": [start(), change("B", "merger", 2), split("B", 1.5, REFUSED, listed=False), LOST],
    "a merger that no order has followed": [
        start(BOUGHT_CHEAPLY),
        user_trades(8),
        change("B", "merger", 2, REFUSED),
        LOST,
    ],
    "and the user's sale since": [start(BOUGHT_CHEAPLY), change("B", "merger", 2, REFUSED), LOST, user_trades(-8)],
    "a sale after a split, before new exits": [start(BOUGHT_CHEAPLY), split("B", 1 / 4, CRASH), flatten(), LOST],
    "an addition after a split": [
        start(),
        split("B", 4),
        change("A", "spin-off", 1.4),
        send("buy", 500, "B"),
        LOST,
        drop("B"),
    ],
    "the user's split from before our entry": [
        start(BOUGHT_CHEAPLY, trouble=Trouble(disk_is_full=True)),
        split("B", 4),
        send("buy", 30, "B"),
        LOST,
    ],
    "the user's purchase after a paper split": [start(), paper_split("B", 4), user_trades(8)],
    "the user's purchase after a buy-out": [start(), change("B", "buy-out"), split("B", 1 / 4), user_trades(8)],
    "the user's split after we have sold": [start(MOVED_IN), split("B", 1 / 4, CRASH), flatten(), split("B", 1.5)],
    "a backup from before a split and a stop": [start(MOVED_IN), BACKUP, split("B", 1 / 4), move("B", 0.9), OTHER_HOME],
    "a backup from before a paper split and a trim": [
        start(),
        BACKUP,
        paper_split("B", 4),
        send("sell", 1, "B"),
        OTHER_HOME,
    ],
    "a backup from before two splits": [start(0, SHORT), BACKUP, paper_split("A", 1 / 8), split("A", 4), OTHER_HOME],
    "a backup from before a merger and transfers": [
        start(),
        BACKUP,
        change("A", "merger", 2),
        ("money_is_moved", -0.3, False),
        OTHER_HOME,
        ("money_is_moved", 0.5, True),
    ],
    "a backup that first meets unreadable orders": [
        start(),
        BACKUP,
        split("B", 4, listed=False),
        split("B", 1.5),
        OTHER_HOME,
        ("monitor", lie("orders without a status")),
    ],
    "a flatten waits for an unreadable position": [start(), move("A", 1.02), LOST, flatten(lie("null shares"))],
    "a split that a wrong cost hides": [
        start(),
        split("B", 1 / 4, REFUSED),
        LOST,
        ("monitor", lie("costs at a quarter")),
    ],
    "a stock dividend that no order has followed": [start(), split("A", 1.1, REFUSED, listed=False), LOST],
    "an unlisted split beside shares moved in": [start(MOVED_IN), split("B", 4, REFUSED, listed=False), LOST],
    "a merger beside shares moved in": [start(MOVED_IN), change("B", "merger", 2, REFUSED), LOST],
    "the user sells the shares that they moved in": [
        start(MOVED_IN),
        user_trades(-8),
        drop("B"),
        move("A", 1.02),
        LOST,
    ],
    "a price that is no number": [start(), ("monitor", lie("marks that are no number")), drop("A")],
    "a stock dividend of less than a share": [start(), split("B", 1 / 4), split("B", 1.1, listed=False)],
    "a backup from before a merger and the user's sale": [
        start(MOVED_IN),
        BACKUP,
        change("B", "merger", 1, REFUSED),
        user_trades(-8),
        OTHER_HOME,
    ],
    "exits that a full disk and an empty list both hide": [
        start(BOUGHT_CHEAPLY),
        split("B", 4, Trouble(disk_is_full=True)),
        ("monitor", lie("no orders", after=1)),
    ],
    "an entry beside a row that cannot be read": [
        start(BOUGHT_CHEAPLY, trouble=REFUSED),
        send("buy", 500, "B", lie("null shares")),
    ],
    "a first entry beside a wrong count of the user's": [start(MOVED_IN, trouble=lie("half the shares"))],
    "a split and no cost to show it": [start(), split("B", 1.5, REFUSED), LOST, ("monitor", lie("null costs"))],
    "a backup from before a merger and a split": [
        start(),
        BACKUP,
        change("A", "merger", 2),
        split("A", 1.1),
        OTHER_HOME,
    ],
    "a trim of an old bracket, run twice": [
        start(0, SHORT),
        split("B", 4),
        send("short", 1, "A"),
        change("B", "buy-out"),
        send("cover", 7, "A"),
        ("run_again", NONE),
    ],
    "a target whose stop an empty list hides": [start(BOUGHT_CHEAPLY), LOST, ("monitor", lie("no orders", after=1))],
    "the user's purchase and a buy-out between two looks": [
        start(),
        BACKUP,
        change("B", "buy-out"),
        user_trades(8),
        OTHER_HOME,
    ],
    "an entry after a buy-out": [
        start(),
        change("A", "buy-out"),
        send("buy", 1, "A"),
        move("B", 1.02),
        LOST,
        drop("A"),
    ],
    "an empty list on the day of the entry": [start(), LOST, drop("A"), ("monitor", NO_ORDERS)],
    "a flatten that one list hides a position from": [
        start(),
        move("A", 0.9),
        LOST,
        flatten(lie("a position missing", 1)),
    ],
    "a first entry beside cheap shares that were moved in": [
        start(MOVED_IN, trouble=Trouble(crash_in=16)),
        paper_split("B", 1 / 8),
        send("buy", 30, "B"),
    ],
    "a split and the user's purchase between two looks": [
        start(),
        BACKUP,
        split("B", 1 / 4, REFUSED, listed=False),
        user_trades(8),
        OTHER_HOME,
    ],
    "an entry before its ticker's orders can be read": [
        start(),
        move("A", 0.97),
        LOST,
        send("buy", 500, "A", lie("orders without a status")),
    ],
    "new records and a list without the last sale": [
        start(BOUGHT_CHEAPLY, trouble=Trouble(["no_legs", "reject"])),
        flatten(),
        LOST,
        ("monitor", lie("the newest order missing")),
    ],
    "new records and a list without the entry": [
        start(BOUGHT_CHEAPLY),
        LOST,
        ("monitor", lie("the newest order missing", after=1)),
    ],
    "new records on the day that an old bracket was moved": [
        start(MOVED_IN),
        move("A", 1.02),
        send("buy", 7, "B"),
        LOST,
        drop("A"),
    ],
    "new records and a wrong mark": [start(), move("B", 1.02), drop("A"), LOST, ("monitor", lie("marks at a tenth"))],
    "new records whose first rows cannot be read": [
        start(),
        OTHER_SHARES,
        move("A", 1.02),
        LOST,
        ("monitor", lie("null shares", 1)),
    ],
    "a backup from before a split that first meets an empty list": [
        start(),
        BACKUP,
        split("B", 4, listed=False),
        user_trades(8),
        OTHER_HOME,
        ("monitor", NO_ORDERS),
    ],
    "a wrong trade on the day of a split": [start(0, SHORT), paper_split("A", 1 / 8, lie("trades at a tenth", 1))],
    "shares moved out are no loss": [start(), OTHER_SHARES, move("A", 1.02), ("monitor", NONE), OTHER_SHARES],
}


@pytest.fixture
def play(home, monkeypatch):
    def play(*events):
        point_at("http://127.0.0.1", monkeypatch)
        trading = Trading(Home.open(), monkeypatch)
        for event, *terms in (*events, ("settle",)):
            getattr(trading, event)(*terms)
            trading.nothing_is_sold_without_cause()
            trading.no_order_is_doubled()
            trading.stops_fit()
            trading.what_is_the_users_is_left_alone()
        return trading

    return play


@pytest.mark.parametrize("name", SEQUENCES)
def test_faults_that_coincide_break_no_invariant(play, name):
    assert play(*SEQUENCES[name]).at_rest


def sent_again(sender, order, label):
    return order, sender.unused_label(label, [order])


@pytest.mark.parametrize(
    ("owner", "name", "broken", "events", "found"),
    [
        (Protection, "_mend", lambda *_: None, [start(), drop("A")], "without a stop"),
        (Session, "_still_due", sent_again, [start(), send("sell", 7, "A"), ("run_again", NONE)], "doubled"),
        (rules, "caps", lambda *_: {}, [start(), move("A", 1.02), send("buy", 500, "A")], "above the cap"),
        (lots, "clipped", lambda own, held: int(held), [start(MOVED_IN)], "not ours"),
        (Exits, "refusal_of_new_exits", lambda *_, **__: None, [start(), send("sell", 7, "A", REFUSED)], "given up"),
        (balance, "transferred", lambda *_: 0.0, [start(), ("money_is_moved", -0.3, True)], "no cause"),
        (Records, "halted", lambda _: None, [start(), move("A", 1.02), ("halt_or_resume", False, NONE)], "a halt"),
        (
            mirror,
            "contradicted",
            lambda *_: set(),
            [start(), ("money_is_moved", 0.5, True), ("monitor", lie("no positions"))],
            "given up",
        ),
    ],
)
def test_the_model_notices_code_that_was_broken_on_purpose(play, monkeypatch, owner, name, broken, events, found):
    play(*events)
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises(AssertionError, match=found):
        play(*events)
