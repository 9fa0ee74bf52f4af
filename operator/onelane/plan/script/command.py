"""Puts a script and its values together."""

from collections.abc import Sequence
from dataclasses import dataclass

from onelane.plan.script.errors import ScriptError
from onelane.plan.script.scanner import find_slots
from onelane.plan.script.shells import Shell, parse_shell
from onelane.plan.script.slots import HOLE, Limit, Slot, harmless_only
from onelane.plan.script.supervisor import supervise

# Linux refuses to start a program with a longer argument or NAME=value, counting its final NUL.
MAX_STRING_BYTES = 128 * 1024
# Half of Linux's usual limit for all of them together.
_MAX_VALUES_BYTES = 1024 * 1024
_SCRIPT_TOO_LONG = "the script is over Linux's limit of 128 KiB for one argument; put it in the image or a volume"


@dataclass(frozen=True)
class Value:
    """One evaluated `${{ }}`. The text is None if it is secret or not known yet."""

    text: str | None


@dataclass(frozen=True)
class StepCommand:
    argv: list[str]
    variables: dict[str, int]
    """The environment variables to set, each with the index in `parts` of the Value that it must hold."""


def build_command(
    parts: Sequence[str | Value], *, shell: str | None, continue_on_error: bool, folder: str = "", marker: str = ""
) -> StepCommand:
    """The command that runs a script given as its own text and the values in between, in a relative `folder`.

    It creates the file `marker` first, and refuses to run the script if that exists.
    """
    interpreter = parse_shell(shell)
    if sum(_size(part, "the script") if isinstance(part, str) else 1 for part in parts) >= MAX_STRING_BYTES:
        raise ScriptError(_SCRIPT_TOO_LONG)
    script, variables = _fill(parts, interpreter)
    argv = supervise(script, interpreter, continue_on_error=continue_on_error, folder=folder, marker=marker)
    if _size(argv[-1], "the script") >= MAX_STRING_BYTES:
        raise ScriptError(_SCRIPT_TOO_LONG)
    return StepCommand(argv, variables)


def _fill(parts: Sequence[str | Value], shell: Shell) -> tuple[str, dict[str, int]]:
    outline = "".join(part if isinstance(part, str) else HOLE for part in parts)
    values = {index: part.text for index, part in enumerate(parts) if isinstance(part, Value)}
    *leading_texts, last_text = outline.split(HOLE)
    if not values:
        slots = []
    elif shell.is_posix:
        slots = find_slots(outline, list(values.values()), is_bash=shell.program == "bash")
    else:
        slots = [_slot_in_another_language(before) for before in leading_texts]

    pieces = []
    variables = {}
    line = 1
    total_size = 0
    for before, slot, (index, text) in zip(leading_texts, slots, values.items(), strict=True):
        line += before.count("\n")
        name = f"ONELANE_VALUE_{index}"
        total_size += _check_value(name, text, slot, f"the value on line {line}")
        if total_size > _MAX_VALUES_BYTES:
            raise ScriptError("the script's values are over 1 MiB together; pass them in a volume")
        pieces.append(before[:-1] if slot.replaces_previous else before)
        if slot.reference is None:
            pieces.append(text or "")
        elif slot.reference:
            pieces.append(slot.reference % name)
            variables[name] = index
    return "".join(pieces) + last_text, variables


def _slot_in_another_language(before: str) -> Slot:
    place = "in a script for a shell other than sh or bash"
    if before.endswith(("\\", "$")):
        return Slot(None, [Limit(f"after a backslash or $ {place}")])
    return Slot(None, [harmless_only(place)])


def _check_value(name: str, text: str | None, slot: Slot, subject: str) -> int:
    """Refuse a value that cannot stand in its slot, and return its size."""
    size = _size(text or "", subject)
    if len(f"{name}=") + size >= MAX_STRING_BYTES:
        raise ScriptError(f"{subject} is over Linux's limit of 128 KiB for one env variable; pass it in a volume")
    for limit in slot.limits:
        if not limit.admits(text):
            allowed = f"; only {limit.allowed_in_words} can stand there, and no secret" if limit.allowed else ""
            raise ScriptError(
                f"{subject} cannot be kept as text {limit.place}{allowed}. Set it in env and read the variable instead"
            )
    return size


def _size(text: str, subject: str) -> int:
    if "\0" in text:
        raise ScriptError(f"{subject} holds a NUL character, which neither a command nor env can carry")
    try:
        return len(text.encode())
    except UnicodeEncodeError:
        raise ScriptError(f"{subject} is not valid Unicode") from None
