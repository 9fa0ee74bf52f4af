"""The base model, field types and error that the resources share, and how their values are measured and shown."""

import bisect
import json
import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Annotated, Any, Self

import durationpy
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, WithJsonSchema
from pydantic.alias_generators import to_camel

Json = Any

# A structural schema has no unions, so a field with several forms has no type at all.
UNTYPED: dict[str, Any] = {"x-kubernetes-preserve-unknown-fields": True}

DURATION_PATTERN = r"^(0|(([0-9]{1,9}(\.[0-9]{1,9})?|\.[0-9]{1,9})(ns|us|µs|ms|s|m|h)){1,6})$"
_A_DURATION = "a duration such as 90s, 1h30m or 0"
_UNITS = "the units are h, m, s, ms, us and ns"
DURATION_UNITS = f"{_UNITS}, and a day is 24h"
DURATION_WORDS = f"{_A_DURATION}; {DURATION_UNITS}"
# In characters.
MAX_MESSAGE = 700
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)
_LONGEST = timedelta(days=36500)
SHORTEST_DURATION = timedelta.resolution

ID_PATTERN = r"^[A-Za-z_][A-Za-z0-9_-]*$"
VARIABLE_PATTERN = r"^[-._A-Za-z][-._A-Za-z0-9]*$"
_PATTERNS = {
    ID_PATTERN: "an id has only ASCII letters, digits, _ and -, and starts with a letter or _",
    VARIABLE_PATTERN: "a variable's name has only ASCII letters, digits, _, - and ., and starts with no digit",
}
_CAUSES = {
    "extra_forbidden": "unknown field",
    "missing": "this field is required",
    "model_type": "must be an object",
    "dict_type": "must be an object",
    "list_type": "must be a list",
    "string_type": "must be text",
    "bool_type": "must be true or false",
    "bool_parsing": "must be true or false",
    "too_short": "must not be empty",
    "string_too_short": "must not be empty",
}
_ADVICE = {
    "string_too_long": "shorten it",
    "string_type": "put it in quotes",
    "too_long": "join some, or spread them over several jobs or runs",
}


class InvalidSpec(ValueError):
    """A fault in what the user wrote, with the path of the field that holds it."""

    def __init__(self, field: str, cause: str, code: str = "", advice: str = "") -> None:
        # A path is made of the user's keys, which must neither push the cause out of a message nor steer a terminal.
        shown = field if len(field) <= 250 else f"{field[:150]}…{field[-50:]}"
        super().__init__(f"{shown if shown.isprintable() else ascii(shown)[1:-1]}: {cause}")
        self.field = field
        self.cause = cause
        # Set for the faults that a caller treats apart.
        self.code = code
        # What to write instead, where the cause does not say it.
        self.advice = advice

    @classmethod
    def from_pydantic(cls, error: ValidationError, root: str) -> "InvalidSpec":
        first = error.errors(include_url=False)[0]
        message = first["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
        cause = _CAUSES.get(first["type"], message[:1].lower() + message[1:].replace(" after validation", ""))
        cause = _PATTERNS.get(first.get("ctx", {}).get("pattern", ""), cause)
        return cls(field_path(root, first["loc"]), cause, first["type"], _ADVICE.get(first["type"], ""))


def field_path(root: str, parts: Iterable[str | int]) -> str:
    return root + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts if part != "[key]")


class Model(BaseModel):
    """Fields are snake_case in Python and camelCase on the wire. A field's docstring is its description."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, use_attribute_docstrings=True)

    def to_json(self) -> dict[str, Json]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    @classmethod
    def read_leniently(cls, stored: Json, root: str) -> tuple[Self, list[InvalidSpec]]:
        """Leaves out each field that this release cannot read, as a later one may have written it, and says why."""
        faults: list[InvalidSpec] = []
        while True:
            try:
                return cls.model_validate(stored or {}), faults
            except ValidationError as error:
                faults.append(InvalidSpec.from_pydantic(error, root))
                stored = _without(stored, error.errors()[0]["loc"])


def _without(value: Json, path: tuple[str | int, ...]) -> Json:
    """Without the innermost field on `path` that it has, or None if it has none. A list goes whole."""
    if not (path and isinstance(value, dict) and path[0] in value):
        return None
    rest, inner = {key: item for key, item in value.items() if key != path[0]}, _without(value[path[0]], path[1:])
    return rest if inner is None else rest | {path[0]: inner}


class Input(Model):
    """Something a user writes: a misspelled field is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, validate_by_name=False)


def stored_size(value: Json) -> int:
    """The bytes that the API server keeps for a value. It spells <, >, & and Unicode's line breaks with six."""
    text = _COMPACT.encode(value)
    escapes = 5 * sum(map(text.count, "<>&")) + 3 * sum(map(text.count, "\u2028\u2029"))
    return len(text.encode(errors="surrogatepass")) + escapes


def quoted(group: str | None) -> str:
    """A group's name for a message: short, and with control characters spelled out."""
    name = group or ""
    return repr(name if len(name) <= 100 else name[:100] + "…")


def the_groups(groups: Sequence[str]) -> str:
    """As in "the groups 'a', 'b' and 'c'". Eight long names still leave room for the rest of a message."""
    if len(groups) < 2:
        return f"the group {quoted(next(iter(groups), None))}"
    length = min(100, 300 // len(groups))
    *first, last = (repr(name if len(name) <= length else name[:length] + "…") for name in groups)
    return f"the groups {', '.join(first)} and {last}"


def brief(message: str) -> str:
    line = " ".join(message.split()) if "\n" in message else message
    return line if len(line) <= MAX_MESSAGE else line[: MAX_MESSAGE - 1] + "…"


def cut_to_size(message: str, size: int) -> str:
    """`size` is in stored bytes."""
    if stored_size(message) <= size:
        return message
    fitting = bisect.bisect_right(range(len(message)), size, key=lambda end: stored_size(message[:end] + "…"))
    return message[: fitting - 1] + "…"


def printable(text: str) -> str:
    """With control characters spelled out, so that it can neither forge a line nor steer a terminal."""
    return text if text.isprintable() else "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def has_surrogate(text: str) -> bool:
    """Half of a UTF-16 pair is no character, and cannot be stored."""
    return bool(re.search("[\ud800-\udfff]", text))


def parse_duration(value: object) -> timedelta:
    text = str(value)
    if not re.fullmatch(DURATION_PATTERN, text):
        hours = _hours_in(text)
        words = f"{_A_DURATION}; {_UNITS}, so write {hours}h" if hours else DURATION_WORDS
        raise ValueError(f"{text[:40]!r} is not {words}")
    duration: timedelta = durationpy.from_str(text)
    # Python rounds less than a microsecond to 0, which would mean no limit.
    return min(max(duration, SHORTEST_DURATION), _LONGEST) if re.search("[1-9]", text) else duration


def _hours_in(text: str) -> int | None:
    """For a whole number of days or weeks."""
    found = re.fullmatch(r"([0-9]{1,5}) ?(?:(d|days?)|w|weeks?)", text, re.IGNORECASE)
    return int(found[1]) * (24 if found[2] else 7 * 24) if found else None


def check_seconds(value: object, field: str) -> None:
    """Python's callers give a limit as a number, where files and flags take text."""
    if isinstance(value, str | timedelta):
        raise InvalidSpec(field, "must be a number of seconds, such as 90; a day is 86400")


def format_duration(duration: timedelta) -> str:
    return str(durationpy.to_str(duration))


def _scalar_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float):
        return str(value)
    raise ValueError("must be text, a number or a boolean")


Text = Annotated[str, BeforeValidator(_scalar_text), WithJsonSchema(UNTYPED | {"title": "text"})]
Duration = Annotated[
    timedelta,
    BeforeValidator(parse_duration),
    WithJsonSchema({"x-kubernetes-int-or-string": True, "pattern": DURATION_PATTERN, "title": "duration"}),
]
JsonObject = Annotated[dict[str, Json], WithJsonSchema({"type": "object"} | UNTYPED)]


def _flag(value: object) -> object:
    if value in ("true", "false"):
        return value == "true"
    if isinstance(value, bool) or (isinstance(value, str) and "${{" in value):
        return value
    raise ValueError("must be true, false or a ${{ }} expression")


def _count(value: object) -> object:
    if (type(value) is int and value > 0) or (isinstance(value, str) and "${{" in value):
        return value
    raise ValueError("must be a whole number above 0 or a ${{ }} expression")


Flag = Annotated[bool | str, BeforeValidator(_flag), WithJsonSchema(UNTYPED | {"title": "boolean or expression"})]
Count = Annotated[int | str, BeforeValidator(_count), WithJsonSchema(UNTYPED | {"title": "integer or expression"})]
