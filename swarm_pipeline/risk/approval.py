"""The gate's single-use pass. It holds nothing itself, so there is nothing in it to forge or alter."""

from typing import Any, NoReturn
from weakref import WeakKeyDictionary

from swarm_pipeline.core.orders import Entry, Order


class ApprovalError(Exception):
    """Something tried to reach a broker without passing the gate."""


class Approval:
    __slots__ = ("__weakref__",)

    def __new__(cls, *_: Any, **__: Any) -> "Approval":
        raise ApprovalError("only the gate issues approvals")

    def __reduce_ex__(self, _: Any) -> NoReturn:
        raise ApprovalError("an approval cannot be copied or pickled")

    @property
    def order(self) -> Order:
        if self not in _orders:
            raise ApprovalError("the gate did not issue this approval")
        return _orders[self]


class EntryApproval(Approval):
    """Passed every entry rule."""

    __slots__ = ()


class ReductionApproval(Approval):
    """Can only shrink a position, and so needed no entry rule."""

    __slots__ = ()


_orders: WeakKeyDictionary[Approval, Order] = WeakKeyDictionary()
_unused: WeakKeyDictionary[Approval, Order] = WeakKeyDictionary()


def _issue(order: Order) -> Approval:
    approval = object.__new__(EntryApproval if isinstance(order, Entry) else ReductionApproval)
    _orders[approval] = _unused[approval] = order
    return approval


def redeem(approval: Approval) -> Order:
    """The order that was approved. A broker calls this before it acts, and it works once."""
    order = _unused.pop(approval, None) if isinstance(approval, Approval) else None
    if order is None:
        raise ApprovalError("this order has no unused approval from the gate")
    return order
