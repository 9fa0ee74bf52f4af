"""Parses a long list while it arrives, so that the client works while the API server still writes."""

import codecs
import json

from onelane.api.objects import Body

_OPENING = '"items":['
_DECODER = json.JSONDecoder()


class ListReader:
    """JSON that is laid out otherwise than the API server's is simply parsed at its end."""

    def __init__(self) -> None:
        self._text_of = codecs.getincrementaldecoder("utf-8")().decode
        self._head, self._rest = "", ""
        self._items: list[Body] = []

    def feed(self, chunk: bytes) -> None:
        self._rest += self._text_of(chunk)
        if not self._head:
            before, opening, after = self._rest.partition(_OPENING)
            if not opening:
                return
            self._head, self._rest = before + opening, after
        position = 0
        while self._rest.startswith(("{", ",{"), position):
            try:
                item, position = _DECODER.raw_decode(self._rest, self._rest.index("{", position))
            except ValueError:
                # The rest of this item is still on its way.
                break
            # They are a third of a run, and no list is read for them.
            item["metadata"].pop("managedFields", None)
            self._items.append(item)
        self._rest = self._rest[position:]

    def result(self) -> Body:
        """Raises ValueError if the list is not whole."""
        listed: Body = json.loads(self._head + self._rest.removeprefix(","))
        return listed | {"items": self._items + (listed["items"] or [])}
