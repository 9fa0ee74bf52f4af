"""A queue in which namespaces take turns, and within each its groups."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

_Item = TypeVar("_Item", bound=Hashable)


class Turns(Generic[_Item]):
    def __init__(self) -> None:
        # Each level is in the order of its next turns.
        self._items: dict[str, dict[Hashable, dict[_Item, None]]] = {}

    def put(self, namespace: str, group: Hashable, item: _Item) -> None:
        self._items.setdefault(namespace, {}).setdefault(group, {})[item] = None

    def remove(self, namespace: str, group: Hashable, item: _Item) -> None:
        groups = self._items[namespace]
        del groups[group][item]
        if not groups[group]:
            del groups[group]
        if not groups:
            del self._items[namespace]

    def take(self, may_go: Callable[[str], bool] = lambda _: True) -> _Item | None:
        """A namespace that may not go keeps its turn."""
        if (namespace := next(filter(may_go, self._items), None)) is None:
            return None
        groups = self._items[namespace] = self._items.pop(namespace)
        group = next(iter(groups))
        items = groups[group] = groups.pop(group)
        item = next(iter(items))
        self.remove(namespace, group, item)
        return item
