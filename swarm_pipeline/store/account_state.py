"""What is remembered of a trading account between runs."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, Field

from swarm_pipeline.core.account import Position
from swarm_pipeline.core.money import Balance

Record = TypeVar("Record", bound=BaseModel)


class WorkingOrder(BaseModel):
    ticker: str
    quantity: float  # still unfilled; negative to sell
    role: str  # entry, reduction, stop, target or other
    price: float | None
    ours: bool
    client_id: str


class Snapshot(BaseModel):
    """The account when it was last seen, so that nothing that only shows it needs the broker."""

    taken: datetime
    market_open: bool
    balance: Balance
    positions: list[Position]  # a ticker appears twice if part of it is the user's own
    options: list[Position] = []  # by contract symbol
    orders: list[WorkingOrder] = []


class Split(BaseModel):
    """A split or a spin-off, as far as the account has shown it."""

    seen: datetime  # exits from before this moment are on the old basis
    ratio: float = 1.0  # new shares for each old one
    owed_ratio: float = 1.0  # the part of that which the broker's share count has yet to show
    price_ratio: float = 1.0  # what the price has yet to be divided by
    shares_seen: bool = False
    listed: bool = False  # in the stored corporate actions
    early_on: date | None = None  # a day on which the new shares were there, and still traded at the old price


class Lot(BaseModel):
    """The shares of one ticker that our own orders bought, or that the user handed over."""

    quantity: int = 0
    price: float = 0.0  # the latest mark
    entry_price: float = 0.0
    marked: date  # corporate actions up to this day are accounted for
    stop: float | None = None
    target: float | None = None
    resetting: bool = False  # the levels come from a new fill or a split, and the broker's orders have yet to follow
    unconfirmed: datetime | None = None  # the time of a fill that the broker's positions do not show yet
    passed_through: list[float] = []  # the whole position before each such fill, which the broker may still show
    split: Split | None = None
    # What a corporate action is recognised by: the last mark from a session, and the broker's own cost and id.
    session_price: float = 0.0
    broker_entry: float = 0.0
    asset_id: str | None = None
    known_on: date | None = None  # the last day on which these records saw it in a session, or sent an exit for it
    outdated: bool = False  # another home has placed exits on a day that these records missed
    passes_in_vain: int = 0  # in a row, in which the broker took no stop for it
    retry_at: datetime | None = None
    renew_at: datetime | None = None  # when the broker is next asked for exits that last longer than the present ones
    missing_on: date | None = None  # the trading day on which the broker ceased to list it, with nothing in its place

    @property
    def awaits_split_price(self) -> bool:
        return bool(self.split and self.split.price_ratio != 1)

    def is_on_stored_basis(self, today: date) -> bool:
        """False while the stored bars have a split that its prices lack, or the other way round."""
        is_unlisted = self.split and not self.split.listed and self.split.seen.date() == today
        return not (self.awaits_split_price or is_unlisted)


class CashTrail(BaseModel):
    """The cash and the holdings when they were last read together, moved on by every fill since."""

    taken: datetime
    cash: float
    holdings: dict[str, float]
    prices: dict[str, float] = {}  # of the shares among them
    unread: list[str] = []  # the positions whose rows could not be read

    def trade(self, ticker: str, shares: float, dollars: float) -> None:
        self.holdings[ticker] = self.holdings.get(ticker, 0) + shares
        self.prices.setdefault(ticker, dollars / shares)
        self.cash -= dollars


class Unmatched(BaseModel):
    """Dollars whose movement and whose listing as a transfer have not both been seen yet."""

    seen: float = 0.0
    listed: float = 0.0
    counted: float = 0.0  # the part of `seen` that is treated as a transfer already
    since: datetime | None = None


@dataclass(slots=True)  # a replay reads them several times a day, which a model makes slow
class Baselines:
    """The equity from which losses are measured. Money paid in or out moves them all."""

    day: date
    day_start: float
    week_start: float
    peak: float


class Plan(BaseModel):
    """A live decision that was made for this account. Its orders are in its book."""

    day: date
    provenance: str
    table_versions: dict[str, int]
    targets: dict[str, float] = {}  # by ticker, those that are still to be moved further out
    attempted: datetime | None = None
    finished: bool = False  # every order was sent, or refused for a reason that will not pass


class State(BaseModel, extra="allow"):
    """Keys other than these hold the records that strategies keep of their own."""

    broker_id: str | None = None
    key_id: str | None = None  # a hash of the API key that last led to that account
    snapshot: Snapshot | None = None
    baselines: Baselines | None = None
    clock_offset: float = 0.0  # seconds by which the broker's clock is ahead of this machine's
    blind_since: datetime | None = None
    plans: dict[str, Plan] = {}  # by book
    true_ranges: dict[str, float] = {}  # in dollars, for setting exits where no bars are at hand
    trailed_through: dict[str, date] = {}  # each stop has followed every close before this day
    stopped_out: dict[str, date] = {}
    no_entries: dict[str, tuple[date, str]] = {}  # through which day, and why; it holds even if equity recovers
    concerns: dict[str, str] = {}  # by topic, what the user should know for as long as it lasts
    warned: dict[str, date] = {}  # what has been said once today

    lots: dict[str, Lot] = {}
    opened_by: dict[str, str] = {}  # the preset whose stops and trail each ticker keeps to
    opened_on: dict[str, date] = Field({}, validation_alias=AliasChoices("opened_on", "day_trades"))  # format 1's name
    managed_options: list[str] = []  # the contracts, by symbol, that a strategy looks after
    users_shares: dict[str, float] = {}
    unclaimed: list[str] = []  # tickers whose shares count as the user's only until the broker's orders can be read
    orders_since: datetime | None = None  # every earlier order of ours is finished and counted
    sending: list[str] = []  # the client ids of orders for shares that have been journalled, and not read back yet
    counted_through: datetime | None = None  # where `orders_since` was, if it has had to be moved back
    counted_fills: dict[str, tuple[float, float]] = {}  # shares and dollars, by the broker's id of each order of ours
    users_fills: dict[str, tuple[float, float]] = {}
    cash_trail: CashTrail | None = None
    unmatched: Unmatched = Unmatched()
    revalued: float = 0.0  # dollars of equity from half-applied splits, that the baselines have yet to follow
    transfers: dict[str, tuple[date, Decimal]] = {}  # those listed, and other cash activities, by the broker's id

    simulation: dict[str, Any] | None = None

    def note_opened(self, ticker: str, preset: str, day: date) -> None:
        self.opened_by[ticker] = preset
        self.opened_on[ticker] = self.trailed_through[ticker] = day

    def rename(self, ticker: str, new: str) -> None:
        kept: list[dict[str, Any]] = [
            self.lots,
            self.opened_by,
            self.opened_on,
            self.trailed_through,
            self.users_shares,
        ]
        for by_ticker in kept:
            if ticker in by_ticker:
                by_ticker[new] = by_ticker.pop(ticker)

    def records_of(self, key: str, kind: type[Record]) -> list[Record]:
        """A strategy's own list of records, which is stored with the rest."""
        assert self.model_extra is not None
        records: list[Any] = self.model_extra.setdefault(key, [])
        records[:] = map(kind.model_validate, records)
        return records


class Outage(BaseModel):
    """A broker that could not be reached. It is over once the account has a later snapshot."""

    cause: str
    since: datetime
    last_seen: datetime | None  # the time of the snapshot that it left standing


class Halt(BaseModel):
    reason: str
    since: datetime
    flatten: Literal["unprotected", "everything"] | None = None  # what is still to be closed
    drawdown: bool = False  # whether that limit is among its reasons
