"""The limits that keep an expression from using up the operator's time or memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from onelane.expressions.errors import USE_A_SCRIPT, ExpressionError

MAX_LENGTH = 21_000
MAX_DEPTH = 50
MAX_TEXT = 1024 * 1024
MAX_JSON_DEPTH = 100
# Python converts between integers and text in quadratic time, and refuses past 4,300 digits.
MAX_DIGITS = 4_000

_MAX_WORK = 32 * MAX_TEXT
_TOO_MUCH_WORK = "the evaluation reads too much data (about 32 MiB of text or a million items)"
_WORK_PER_ITEM = 32
_TOO_LONG = "the evaluated text is longer than 1 MiB"


class AllowanceSpent(Exception):
    """It says nothing against an expression, which may well be evaluated with more time."""


@dataclass(slots=True)
class _Allowance:
    whole: int
    left: int
    renew: Callable[[], bool]

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            if not self.renew():
                raise AllowanceSpent
            self.left = self.whole


_allowance: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def allowance(characters: int, renew: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """Each time that all budgets together have spent this much in the block, `renew` says whether it may go on."""
    token = _allowance.set(_Allowance(characters, characters, renew))
    try:
        yield
    finally:
        _allowance.reset(token)


def charge(characters: int) -> None:
    """Counts work against the allowance alone, so that it can make nothing invalid."""
    if allowed := _allowance.get():
        allowed.spend(characters)


class Budget:
    """The work that is left. Without it, a short expression could read a large input a thousand times."""

    def __init__(self, characters: int = _MAX_WORK, refusal: str = _TOO_MUCH_WORK) -> None:
        self._left = characters
        self._refusal = refusal

    def renewed(self) -> "Budget":
        """A budget of its own with what is left of this one."""
        return Budget(self._left, self._refusal)

    def spend(self, *, characters: int = 0, items: int = 0) -> None:
        work = characters + items * _WORK_PER_ITEM
        self._left -= work
        if self._left < 0:
            raise ExpressionError(self._refusal, advice=USE_A_SCRIPT)
        charge(work)


def concatenate(pieces: Iterable[str]) -> str:
    """Join text, refusing at the first piece too many, before the memory is taken."""
    kept = []
    length = 0
    for piece in pieces:
        length += len(piece)
        if length > MAX_TEXT:
            raise ExpressionError(_TOO_LONG, advice=USE_A_SCRIPT)
        kept.append(piece)
    return "".join(kept)


def check_result(text: str) -> None:
    """Refuse text that cannot be stored: too many bytes, or no UTF-8 form at all."""
    try:
        too_long = len(text) > MAX_TEXT or len(text.encode()) > MAX_TEXT
    except UnicodeEncodeError:
        raise ExpressionError("the evaluated text is not valid Unicode") from None
    if too_long:
        raise ExpressionError(_TOO_LONG, advice=USE_A_SCRIPT)
