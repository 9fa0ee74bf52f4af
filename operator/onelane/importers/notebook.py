"""Collects the notes on one workflow."""

from collections.abc import Hashable

from onelane.importers.node import Node


class Notebook:
    """Says each thing once, at the first place where it holds."""

    def __init__(self) -> None:
        self._notes: dict[Hashable, tuple[str, dict[tuple[str, int, str], Node]]] = {}

    def add(self, place: Node, note: str, *, topic: Hashable = None) -> None:
        """Of the notes on one topic, the first stands for all."""
        _, places = self._notes.setdefault(topic or note, (note, {}))
        places.setdefault((place.file, place.line, place.field), place)

    def lines(self) -> list[str]:
        told = []
        for note, places in self._notes.values():
            first, *others = places.values()
            told.append((first.line, first.describe(note + f" (and {len(others)} more like it)" * bool(others))))
        return [line for _, line in sorted(told, key=lambda each: each[0])]
