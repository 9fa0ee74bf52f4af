"""The files that one step seems to write and to read. No script shows them all, so this goes by the usual signs."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from onelane.api import names
from onelane.importers.notes.programs import HABITS, Habit, files_read, files_written, models_named, without_wrappers
from onelane.importers.notes.subject import Script, known_text
from onelane.importers.notes.variables import without_comments
from onelane.plan.scope import plain_text
from onelane.plan.script.builtins import split_command, unquoted
from onelane.plan.script.scanner import read_syntax

# Stands for text that only the run will know.
_UNKNOWN = "$_"
# Longer text is no path that someone wrote, and the limits keep a huge script quick.
_MAX_TEXT = 300
_MAX_SCRIPT = 16 * 1024
_MAX_WORDS = 1000
_VARIABLE = re.compile(r"\$(?:env:)?(\w+)|\$\{(\w+)\}")
_PATH = re.compile(r"[\w.~/][\w.~/@+$ {}-]*")
_GLOB = re.compile(r"[^/]*[*?].*")
_HAS_CODE = re.compile(r"(?:python[\d.]*|node|ruby|perl|Rscript)(?: -[ce]?(?: |$)|$)")
# In quotes, or as the argument of a PowerShell command.
_FILE_IN_CODE = re.compile(r"""(?:['"]|-(?:Content|File|Path) |> )([\w~$:/.-]+\.\w+)(?![^'" ])""")
_WRITING_CODE = re.compile(
    r"""['"][wa]b?['"]|(?i:write(?!-)|save|dump\(|\.to_[a-z]+\(|Out-File|(?:Set|Add)-Content| > )"""
)


class Footprint:
    """Its paths are absolute, or start with ~, or are relative to the image's own folder."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.commands: list[str] = []
        self.written: dict[str, None] = {}
        # Without what it has written itself by then.
        self.read: dict[str, None] = {}
        # The folders that must be there for it.
        self.entered: dict[str, None] = {}
        # Each with the command that has it, and the folder in which that ran.
        self.habits: dict[Habit, tuple[str, str]] = {}

        self._scope = next(iter(script.scopes.values()))
        self._variables = {name: plain_text(pieces) or _UNKNOWN for name, pieces in self._scope.env.items()}
        self._variables = {"HOME": "~", **self._variables, "ONELANE_WORKSPACE": names.WORKSPACE}
        self._variables.setdefault("GITHUB_WORKSPACE", names.WORKSPACE)
        self.home = self._variables["HOME"]
        self._replaced: set[str] = set()
        self._folder = "."
        for folder in (script.template.get("workingDir"), script.step.working_dir):
            self._enter(self._expanded(self._value(str(folder or "."))))
        self.start = self._folder

        sources = {part.source for part in script.parts if not isinstance(part, str)}
        values = {source: self._value(f"${{{{ {source} }}}}") for source in sources}
        text = "".join(part if isinstance(part, str) else values[part.source] for part in script.parts)[:_MAX_SCRIPT]
        self.leaves_a_program = False
        if script.is_for_a_shell:
            self._follow_shell(text)
        else:
            self.commands.append(f"{script.step.shell} ")
        if not script.is_for_a_shell or any(map(_HAS_CODE.match, self.commands)):
            self._follow_code(text)

    def is_shared(self, path: str) -> bool:
        mounts = [str(mount.get("mountPath")) for mount in self.script.template.get("volumeMounts", ())]
        return any(f"{path}/".startswith(f"{mount.rstrip('/')}/") for mount in (names.WORKSPACE, *mounts))

    def _follow_shell(self, text: str) -> None:
        syntax = read_syntax(text)
        commands = [(words[0].tokens_before, "", words) for words in syntax.commands if words]
        redirections = [(word.tokens_before, operator, [word]) for operator, word in syntax.redirections]
        words_left = _MAX_WORDS
        for _, operator, words in sorted(commands + redirections, key=lambda each: each[0]):
            if (words_left := words_left - len(words)) < 0:
                break
            texts = [self._expanded(unquoted(word)) for word in words]
            if operator == "<":
                self._read(texts)
            elif operator in (">", ">|", ">>"):
                self._write(texts, appends=operator == ">>")
            elif not operator:
                name, arguments = split_command(words)
                if name in ("", "export"):
                    self._variables |= dict(each.split("=", 1) for each in texts if "=" in each)
                elif command := without_wrappers(texts[-len(arguments) - 1 :]):
                    self._run(command[0], command[1:])
        is_awaited = any(re.match(r"(wait|p?kill)\b", command) for command in self.commands)
        self.leaves_a_program = "&" in syntax.tokens and not is_awaited

    def _run(self, name: str, arguments: list[str]) -> None:
        self.commands.append(command := " ".join([name, *arguments])[:_MAX_TEXT])
        if name in ("cd", "pushd", "popd"):
            goes_back = name == "popd" or arguments == ["-"]
            self._folder = self.start if goes_back else self._folder
            self._enter("." if goes_back else arguments[-1] if arguments else "~")
            return
        for habit in HABITS:
            if habit.command.match(command):
                self.habits.setdefault(habit, (command, self._folder))
        written = dict.fromkeys(files_written(name, arguments))
        # A model among the arguments may be loaded or saved, so it counts as both.
        models = list(models_named(name, arguments))
        self._read(word for word in files_read(name, arguments) if word not in written)
        appends = name == "touch" or (name == "tee" and "-a" in arguments)
        self._write(written, appends=appends, makes_folders=name == "mkdir")
        self._write(models, appends=True)

    def _follow_code(self, text: str) -> None:
        for line in without_comments(text).splitlines()[:_MAX_WORDS]:
            files = map(self._expanded, _FILE_IN_CODE.findall(line[:_MAX_TEXT]))
            if _WRITING_CODE.search(line[:_MAX_TEXT]):
                self._write(files)
            else:
                self._read(files)

    def _enter(self, folder: str) -> None:
        self._folder = self._resolved(folder) or _UNKNOWN
        if self._folder not in self._replaced:
            self.entered[self._folder] = None

    def _read(self, words: Iterable[str]) -> None:
        paths = self._paths(_GLOB.sub("", word) for word in words)
        self.read |= dict.fromkeys(path for path in paths if path not in self._replaced)

    def _write(self, words: Iterable[str], *, appends: bool = False, makes_folders: bool = False) -> None:
        for path in self._paths(words):
            self.written[path] = None
            if not appends:
                self._replaced.add(path)
            if not makes_folders and (folder := posixpath.dirname(path)) not in self._replaced:
                self.entered[folder or "."] = None

    def _paths(self, words: Iterable[str]) -> Iterator[str]:
        return (path for path in map(self._resolved, words) if path and not path.startswith(("/dev/", "/proc/")))

    def _resolved(self, word: str) -> str | None:
        """None if it is no path, or if there is no telling where it starts."""
        path = word if word.startswith("~") else posixpath.join(self._folder, word)
        is_path = _PATH.fullmatch(word) and _PATH.fullmatch(path) and len(path) <= _MAX_TEXT
        return posixpath.normpath(path) if is_path else None

    def _value(self, template: str) -> str:
        """As far as it can be part of a path, as anything else would be read as script."""
        text = known_text(template, self._scope) if "${{" in template else template
        return text if text and len(text) <= _MAX_TEXT and re.fullmatch(r"[\w.~/@+:${} -]+", text) else _UNKNOWN

    def _expanded(self, word: str) -> str:
        def value(found: re.Match[str]) -> str:
            return self._variables.get(found[1] or found[2], found[0])[:_MAX_TEXT]

        return _VARIABLE.sub(value, word[:_MAX_TEXT])[:_MAX_TEXT]
