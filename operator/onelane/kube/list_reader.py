"""Parses a long list while it arrives, so that the client works while the API server still writes."""

import asyncio
import codecs
import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

from onelane.api.objects import Body
from onelane.kube.answers import parse

_OPENING = '"items":['
_DECODER = json.JSONDecoder()


class ListReader:
    """JSON that is laid out otherwise than the API server's is simply parsed at its end."""

    def __init__(self, slim: Callable[[Body], Any] = lambda item: item) -> None:
        self._slim = slim
        # So much must have come before the next try, or a large item would be parsed again for each chunk.
        self._awaited = 0
        self._text_of = codecs.getincrementaldecoder("utf-8")().decode
        self._head, self._rest = "", ""
        self._items: list[Any] = []

    def feed(self, chunk: bytes) -> None:
        self._rest += self._text_of(chunk)
        if not self._head:
            before, opening, after = self._rest.partition(_OPENING)
            if not opening:
                return
            self._head, self._rest = before + opening, after
        if len(self._rest) >= self._awaited:
            self._take_items()

    def _take_items(self) -> None:
        position = 0
        while self._rest.startswith(("{", ",{"), position):
            try:
                item, position = _DECODER.raw_decode(self._rest, self._rest.index("{", position))
            except (ValueError, RecursionError):
                # The rest of this item is still on its way, or it is left for the end.
                break
            # They are a third of a run, and no list is read for them.
            item["metadata"].pop("managedFields", None)
            self._items.append(self._slim(item))
        self._rest = self._rest[position:]
        self._awaited = 2 * len(self._rest)

    def result(self) -> Body:
        """Raises ValueError if the list is not whole."""
        if self._head:
            self._take_items()
        listed = parse(self._head + self._rest.removeprefix(","))
        return listed | {"items": self._items + list(map(self._slim, listed["items"] or ()))}


async def read_list(chunks: AsyncGenerator[bytes], reader: ListReader, longest_silence: float | None = None) -> Body:
    """Raises ValueError if the list is not whole, and TimeoutError if it stalls."""
    loop = asyncio.get_running_loop()
    async with aclosing(chunks), asyncio.timeout(longest_silence) as limit:
        async for chunk in chunks:
            reader.feed(chunk)
            limit.reschedule(longest_silence and loop.time() + longest_silence)
            # The next chunk may be there already, and other tasks must get their turn.
            await asyncio.sleep(0)
    return reader.result()
