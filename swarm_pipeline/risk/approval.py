"""The gate's single-use pass. It holds nothing itself, so there is nothing in it to forge or alter."""

from typing import Any, Generic, NoReturn, Self, TypeVar, cast
from weakref import WeakKeyDictionary

from swarm_pipeline.core.condors import CondorOrder
from swarm_pipeline.core.orders import Entry, Order

T = TypeVar("T")


class ApprovalError(Exception):
    """Something tried to reach a broker without passing the gate."""


class _Pass(Generic[T]):
    __slots__ = ("__weakref__",)

    def __new__(cls, *_: Any, **__: Any) -> Self:
        raise ApprovalError("only the gate issues approvals")

    def __reduce_ex__(self, _: Any) -> NoReturn:
        raise ApprovalError("an approval cannot be copied or pickled")

    @property
    def order(self) -> T:
        if self not in _orders:
            raise ApprovalError("the gate did not issue this approval")
        return cast(T, _orders[self])


class Approval(_Pass[Order]):
    """For shares."""

    __slots__ = ()


class EntryApproval(Approval):
    """Passed every entry rule."""

    __slots__ = ()


class ReductionApproval(Approval):
    """Can only shrink a position, and so needed no entry rule."""

    __slots__ = ()


class CondorApproval(_Pass[CondorOrder]):
    """For the legs of one condor, which go together."""

    __slots__ = ()


_orders: WeakKeyDictionary[_Pass[Any], Any] = WeakKeyDictionary()
_unused: WeakKeyDictionary[_Pass[Any], Any] = WeakKeyDictionary()


def _issue(order: Order) -> Approval:
    approval = object.__new__(EntryApproval if isinstance(order, Entry) else ReductionApproval)
    _orders[approval] = _unused[approval] = order
    return approval


def _issue_condor(order: CondorOrder) -> CondorApproval:
    approval = object.__new__(CondorApproval)
    _orders[approval] = _unused[approval] = order
    return approval


def redeem(approval: Approval) -> Order:
    """The order that was approved. A broker calls this before it acts, and it works once."""
    return _redeem(approval, Approval)


def redeem_condor(approval: CondorApproval) -> CondorOrder:
    return _redeem(approval, CondorApproval)


def _redeem(approval: _Pass[T], kind: type) -> T:
    order: T | None = _unused.pop(approval, None) if isinstance(approval, kind) else None
    if order is None:
        raise ApprovalError("this order has no unused approval from the gate")
    return order
