"""Writes to the terminal or a pipe. Whatever came from a file or a cluster is shown as text and never obeyed."""

import os
import re
import sys

from rich.console import Console
from rich.text import Text

from onelane.api.fields import printable

# A pipe has no width, and a picture needs one.
_PIPE_WIDTH = 110
_COLOR = re.compile(r"(\x1b\[[0-9;]*m)")
_CONTROLS = [*range(0x09), *range(0x0A, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_SPELLED_OUT = {code: ascii(chr(code))[1:-1] for code in _CONTROLS}


def console(*, stderr: bool = False) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr,
        markup=False,
        emoji=False,
        highlight=False,
        # Each message stays one line, for grep and for copying a command.
        soft_wrap=True,
        width=None if is_terminal or "COLUMNS" in os.environ else _PIPE_WIDTH,
        # Left to itself, Rich keeps bold and dim under NO_COLOR.
        color_system=None if os.environ.get("NO_COLOR") else "auto",
    )


def can_redraw(screen: Console) -> bool:
    return screen.is_interactive and screen.file.isatty() and not screen.no_color


def log_text(line: str, *, colored: bool) -> str:
    """What a program printed. Its tabs stay, and its colors if wanted; other controls are spelled out."""
    parts = _COLOR.split(line)
    parts[::2] = [part.translate(_SPELLED_OUT) for part in parts[::2]]
    return "".join([*parts, "\x1b[0m"] if colored and len(parts) > 1 else parts[::2])


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def say(text: str) -> None:
    console().print(plain(text))


def note(text: str) -> None:
    console(stderr=True).print(Text.assemble(("note: ", "yellow"), plain(text)))


def complain(*lines: object) -> None:
    for line in lines:
        console(stderr=True).print(Text.assemble(("error: ", "bold red"), plain(str(line))))
