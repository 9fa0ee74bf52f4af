"""What a step's `shell` means."""

import re
import shlex
from dataclasses import dataclass
from functools import lru_cache

from onelane.plan.script.errors import ScriptError

FILE = "{0}"

_MAX_LENGTH = 4096
_POSIX_SHELLS = {"sh", "ash", "dash", "bash"}
_LAUNCHERS = {"env", "busybox"}
_FILE_SUFFIXES = {"python": ".py", "pwsh": ".ps1", "node": ".js"}
# Options after which a shell still runs the file as its script: any but -c and -s.
_SHELL_OPTIONS = re.compile(r"(?:(?:[-+][abd-rt-zA-Z]*[oO] \w+|[-+][abd-rt-zA-Z]+|--[a-z-]*) )*\{0\}(?: .*)?")


@dataclass(frozen=True)
class Shell:
    words: tuple[str, ...]
    """The command. Either FILE stands for the script's path in it, or it takes the script with -c."""
    program: str
    is_posix: bool

    @property
    def reads_file(self) -> bool:
        return any(FILE in word for word in self.words)

    @property
    def file_suffix(self) -> str:
        return _FILE_SUFFIXES.get(self.program.rstrip("0123456789."), "")

    def complete(self, script: str) -> str:
        """The script with what GitHub adds, without which PowerShell carries on after a failure."""
        if self.program != "pwsh":
            return script
        ending = r"if (Test-Path -LiteralPath variable:\LASTEXITCODE) { exit $LASTEXITCODE }"
        return f"$ErrorActionPreference = 'stop'\n{script}\n{ending}"


@lru_cache(maxsize=128)
def parse_shell(shell: str | None) -> Shell:
    words = _split(shell or "sh")
    names = [word.rpartition("/")[2] for word in words]
    if not words[0] or FILE in words[0] or (len(words) > 1 and not any(FILE in word for word in words)):
        raise ScriptError("must be one program, or a command with {0} where the script's file goes")
    if len(words) > 1:
        first = 1 if names[0] in _LAUNCHERS else 0
        runs_file = _SHELL_OPTIONS.fullmatch(" ".join(words[first + 1 :])) is not None
        return Shell(tuple(words), names[first], is_posix=names[first] in _POSIX_SHELLS and runs_file)
    options = {
        **dict.fromkeys(_POSIX_SHELLS, ("-e",)),
        "bash": ("--noprofile", "--norc", "-eo", "pipefail"),
        "pwsh": ("-command", f". '{FILE}'"),
    }
    return Shell((words[0], *options.get(names[0], (FILE,))), names[0], is_posix=names[0] in _POSIX_SHELLS)


def _split(shell: str) -> list[str]:
    if len(shell) > _MAX_LENGTH or not shell.strip().isprintable():
        raise ScriptError(f"must be one line of at most {_MAX_LENGTH:,} printable characters")
    try:
        return shlex.split(shell) or ["sh"]
    except ValueError as error:
        raise ScriptError(f"it cannot be read as a command ({str(error).lower()})") from None
