"""The gate's single-use pass. It holds nothing itself, so there is nothing in it to forge or alter."""

from typing import Any, Generic, NoReturn, Self, TypeVar

from swarm_pipeline.core.orders import Entry, Order, Reduction

T = TypeVar("T")

# Orders, by the id of each living approval. Taking one from `_unused` is atomic, so two threads cannot both have it.
_granted: dict[int, Any] = {}
_unused: dict[int, Any] = {}


class ApprovalError(Exception):
    """Something tried to reach a broker without passing the gate."""


class Approval(Generic[T]):
    __slots__ = ()

    def __new__(cls, *_: Any, **__: Any) -> Self:
        raise ApprovalError("only the gate issues approvals")

    def __reduce_ex__(self, _: Any) -> NoReturn:
        raise ApprovalError("an approval cannot be copied or pickled")

    def __del__(self, granted: dict[int, Any] = _granted, unused: dict[int, Any] = _unused) -> None:
        granted.pop(key := id(self), None)  # by these names, as the module's may be gone at exit
        unused.pop(key, None)

    @property
    def order(self) -> T:
        try:
            order: T = _granted[id(self)]
        except KeyError:
            raise ApprovalError("the gate did not issue this approval") from None
        return order


def issue(order: T) -> Approval[T]:
    """For gates alone."""
    approval: Approval[T] = object.__new__(Approval)
    key = id(approval)
    _granted[key] = _unused[key] = order
    return approval


def redeem(approval: Approval[T], kinds: tuple[type, ...] = (Entry, Reduction)) -> T:
    """The approved order, which must be of one of the `kinds`. A broker calls this before it acts; it works once."""
    key = id(approval)
    order: T | None = _unused.pop(key, None) if isinstance(_granted.get(key), kinds) else None
    if order is None:
        raise ApprovalError("this order has no unused approval from the gate")
    return order


StockApproval = Approval[Order]
