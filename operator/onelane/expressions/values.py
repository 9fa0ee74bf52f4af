"""How values convert and compare, by GitHub's loose rules."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from onelane.expressions.errors import USE_A_SCRIPT, ExpressionError
from onelane.expressions.limits import MAX_DIGITS

Json = Any

_TOO_MANY_DIGITS = 10**MAX_DIGITS
_INTEGER = re.compile(r"[+-]?[0-9]++")
_OTHER_BASE = re.compile(r"0x[0-9a-fA-F]++|0o[0-7]++")
_REAL = re.compile(r"[+-]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?|Infinity)")


def is_array(value: Json) -> bool:
    return isinstance(value, (list, tuple))


def is_primitive(value: Json) -> bool:
    return value is None or isinstance(value, (str, int, float))


def is_truthy(value: Json) -> bool:
    """False for null, false, 0, NaN and the empty string. Empty arrays and objects are true."""
    if isinstance(value, float) and math.isnan(value):
        return False
    return bool(value) if is_primitive(value) else True


def whole_as_int(value: Json) -> Json:
    if isinstance(value, float) and value.is_integer():
        # A large one goes by way of its shortest decimal form, or 1e23 would become 99999999999999991611392.
        return int(value if abs(value) < 2**53 else Decimal(repr(value)))
    return value


def read_number(text: str) -> int | float:
    """The number that `text` spells, or NaN. Integers stay exact, so that two long ids never compare equal."""
    if len(text) <= MAX_DIGITS and _INTEGER.fullmatch(text):
        return int(text)
    if _OTHER_BASE.fullmatch(text):
        return int(text, 0)
    number: int | float = whole_as_int(float(text)) if _REAL.fullmatch(text) else math.nan
    return number


def to_number(value: Json) -> int | float:
    if isinstance(value, str):
        return read_number(value.strip() or "0")
    if value is None:
        return 0
    number: int | float = whole_as_int(value) if is_primitive(value) else math.nan
    return number


def to_text(value: Json) -> str:
    """A value as it appears inside text: null is empty, and containers are the words `Object` and `Array`."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (int, float)):
        return _number_to_text(whole_as_int(value))
    return "Object" if isinstance(value, Mapping) else "Array"


def _number_to_text(number: int | float) -> str:
    if isinstance(number, int):
        if abs(number) >= _TOO_MANY_DIGITS:
            raise ExpressionError(f"a number has more than {MAX_DIGITS:,} digits", advice=USE_A_SCRIPT)
        return str(number)
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    return f"{number:.15G}"


def fold_case(text: str) -> str:
    """Upper case, letter for letter as GitHub has it: ß is not SS, and a dotless i is not I."""
    upper = text.upper()
    if len(upper) == len(text) and "ı" not in text:
        return upper
    return text.translate({ord(char): char.upper() for char in set(text) - {"ı"} if len(char.upper()) == 1})


def comparable(left: Json, right: Json) -> tuple[Json, Json]:
    """Both sides as Python can compare them: two strings without case, anything else as numbers."""
    if isinstance(left, str) and isinstance(right, str):
        return fold_case(left), fold_case(right)
    return to_number(left), to_number(right)


def values_equal(left: Json, right: Json) -> bool:
    """The language's `==`. An array or object equals only itself."""
    if not (is_primitive(left) and is_primitive(right)):
        return left is right
    left, right = comparable(left, right)
    return bool(left == right)


def text_size(value: Json) -> int:
    """What reading a primitive costs the budget: about as much as this many ASCII characters."""
    if isinstance(value, str):
        return len(value) if value.isascii() else 4 * len(value)
    if isinstance(value, float):
        return abs(math.frexp(value)[1])
    return value.bit_length() if isinstance(value, int) else 0
