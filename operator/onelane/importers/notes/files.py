"""What one step leaves for the next, which is lost outside the workspace as each step is a container of its own.

No script shows all that its programs write, so this looks for the usual signs.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from onelane.api import names
from onelane.importers.notes.subject import Script, Subject
from onelane.plan.script.builtins import split_command, unquoted
from onelane.plan.script.scanner import read_syntax
from onelane.plan.script.slots import HOLE

_WORKSPACE = re.compile(r"\$\{\{ *github\.workspace *\}\}|\$(?:\{|env:)?(?:GITHUB|ONELANE)_WORKSPACE\b\}?")
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}", re.DOTALL)
_HOME = re.compile(r"\$\{?HOME\b\}?")
_OUTPUT_OPTION = re.compile(r"-[a-zA-Z]{0,4}[oO]|-[a-z]*c[a-z]*f|--?(?:out|dest|save|target-dir)[\w-]*")
_FORMATS = {"json", "yaml", "text", "name", "wide", "table", "pipefail", "errexit", "nounset"}
_DATA_FILE = re.compile(
    r"(?<![\w/.:$}-])(?!requirements|package\.)[\w~/.-]+"
    r"\.(?:pkl|pt|pth|ckpt|onnx|npy|joblib|bin|csv|parquet|jsonl?|txt|log|out|tar|gz|tgz|zip|whl|jar|db)(?![\w.])"
)
# Commands that fill the current folder without naming what they write.
_FILLS_FOLDER = re.compile(
    r"git (clone|init)\b.*|gh repo clone .*|(npm|pnpm|bun) (ci|install|i)\b(?!.* (-g|--global)\b).*|yarn( install.*)?"
    r"|(terraform|tofu) init\b.*|tar (-?[a-z]*x|--extract).*|unzip .*|wget (?!.*-[a-zA-Z]*O).*|curl .*-[a-zA-Z]*O\b.*"
    r"|(make|cmake|mvn|gradle|\./gradlew|\./configure)\b.*|(cargo|go|dotnet|uv|poetry|npm run) build\b.*"
    r"|python3? -m (venv|build)\b.*|uv (sync|venv)\b.*"
)
_INSTALLS = re.compile(
    r"(apt|apt-get|apk|dnf|yum|brew|conda|mamba|gem|pipx?|pip3|uv pip|uv tool|python3? -m pip|cargo|go|rustup) "
    r"(-\S+ )*(install|add)\b(?!.* (-t|--target)\b).*|(npm|pnpm|yarn) .*(-g|--global|global add)\b.*"
)
_WRITE_ONLY = {"echo", "printf", "mkdir", "touch", "tee", "rm"}
_NEEDS_NOTHING = {"echo", "printf", "true", "false", "sleep", "exit", "date", "set", ""}

_LOST = "each step is a container of its own"
_IN_WORKSPACE = "pass --in-workspace"
_MOVE_IT = "write it under $ONELANE_WORKSPACE, or join the steps"


def note_lost_files(subject: Subject) -> None:
    for _, scripts in itertools.groupby(subject.scripts, key=lambda script: script.job_id):
        for earlier, later in itertools.combinations([_Step(script) for script in scripts], 2):
            for topic, what, way in _losses(earlier, later):
                subject.note(
                    earlier.script.place, f"a later step seems to need {what}, but {_LOST}; {way}", topic=topic
                )


def _losses(earlier: "_Step", later: "_Step") -> Iterator[tuple[str, str, str]]:
    both_start_anywhere = not (earlier.is_pinned or later.is_pinned)
    in_folder = ("folder", _IN_WORKSPACE) if both_start_anywhere else ("elsewhere", _MOVE_IT)
    for path in earlier.written:
        name = path.removeprefix(f"{names.WORKSPACE}/")
        is_relative = not name.startswith(("/", "~"))
        is_kept = name != path or (earlier.is_in_shared_folder if is_relative else earlier.is_shared(path))
        top = name.partition("/")[0] if is_relative else name
        finds_it = later.mentions(f"{names.WORKSPACE}/{top}") or not is_relative or later.is_in_shared_folder
        if (later.mentions(top) or later.mentions(f"{names.WORKSPACE}/{top}")) and not (is_kept and finds_it):
            topic, way = in_folder if is_relative else ("elsewhere", _MOVE_IT)
            yield topic, name.replace(HOLE, "…")[:60], way
    if not later.needs_something:
        return
    for command in earlier.commands:
        if _FILLS_FOLDER.fullmatch(command) and not earlier.is_in_shared_folder and names.WORKSPACE not in command:
            yield in_folder[0], f"what {command.split()[0]} writes", in_folder[1]
        elif _INSTALLS.fullmatch(command) and not earlier.uses_own_environment:
            yield "installs", "what this one installs", "put that in the image, or join the steps"
    if "&" in earlier.script.syntax.tokens and not any(re.match(r"(wait|kill)\b", each) for each in earlier.commands):
        yield "background", "the program that this one leaves running", "join the steps, or make it a sidecar"


class _Step:
    """A script with every spelling of the workspace and of the home folder made one."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self._text = _plain(script.text)
        self._syntax = read_syntax(self._text if script.is_for_a_shell else "")
        self._folder = _plain(script.step.working_dir or "")

    @cached_property
    def _commands(self) -> list[list[str]]:
        split = map(split_command, self._syntax.commands)
        commands = [[name, *map(unquoted, arguments)] for name, arguments in split]
        return [words[1:] or words if words[0] == "sudo" else words for words in commands]

    @cached_property
    def commands(self) -> list[str]:
        return [" ".join(words) for words in self._commands]

    @cached_property
    def written(self) -> list[str]:
        paths = [unquoted(word) for operator, word in self._syntax.redirections if operator in (">", ">>", ">|")]
        for name, *arguments in self._commands:
            operands = [each for each in arguments if not each.startswith("-")]
            paths += operands if name in ("mkdir", "touch", "tee") else []
            paths += operands[-1:] if name in ("cp", "mv", "ln", "rsync") else []
            words = [part for each in arguments for part in (each.split("=", 1) if each.startswith("-") else [each])]
            paths += (path for option, path in itertools.pairwise(words) if _OUTPUT_OPTION.fullmatch(option))
        paths += _DATA_FILE.findall(self._text) if self.needs_something else []
        plain = (posixpath.normpath(path) for path in paths if re.match(r"[\w./~]", path) and "://" not in path)
        return [p for p in dict.fromkeys(plain) if p not in _FORMATS and not re.match(r"\.*$|/(dev|proc)/|\w+=", p)]

    @property
    def needs_something(self) -> bool:
        return not self.script.is_for_a_shell or any(words[0] not in _NEEDS_NOTHING for words in self._commands)

    @property
    def uses_own_environment(self) -> bool:
        return "bin/activate" in self._text or any(re.match(r"uv (venv|sync)", each) for each in self.commands)

    @cached_property
    def _start(self) -> str:
        """The folder that it works in. A relative one starts from the image's."""
        entered = [words[-1] for words in self._commands if words[0] in ("cd", "pushd") and words[-1].startswith("/")]
        return posixpath.join(_plain(str(self.script.template.get("workingDir", ""))), self._folder, *entered[:1])

    @property
    def is_in_shared_folder(self) -> bool:
        return self.is_shared(self._start)

    @property
    def is_pinned(self) -> bool:
        """To a folder that --in-workspace would not change."""
        return self._start.startswith("/") and not self.is_in_shared_folder

    def is_shared(self, path: str) -> bool:
        mounts = [str(mount.get("mountPath")) for mount in self.script.template.get("volumeMounts", ())]
        return any(f"{path}/".startswith(f"{mount.rstrip('/')}/") for mount in (names.WORKSPACE, *mounts))

    def mentions(self, path: str) -> bool:
        """Other than to overwrite it, or to print its name."""
        reading = [c for c, words in zip(self.commands, self._commands, strict=True) if words[0] not in _WRITE_ONLY]
        sources = [unquoted(word) for operator, word in self._syntax.redirections if operator in ("<", ">>")]
        text = "\n".join([self._folder, *sources, *(reading if self.script.is_for_a_shell else [self._text])])
        return re.search(rf"(?<![\w/.$~-])(?:\./)?{re.escape(path)}(?![\w.-])", text) is not None


def _plain(text: str) -> str:
    return _EXPRESSION.sub(HOLE, _HOME.sub("~", _WORKSPACE.sub(names.WORKSPACE, text.replace(HOLE, ""))))
