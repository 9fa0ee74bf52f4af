"""Finds the names that a run reads and that nothing gives a value, and says how to give them one."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from onelane.api.fields import Json
from onelane.expressions import Reference
from onelane.importers.dialects import Dialect
from onelane.importers.github_context import OWN_KEYS, VARIABLES
from onelane.importers.node import Node
from onelane.importers.reads import Read, dotted, input_path
from onelane.importers.spelling import did_you_mean, nearest_or_all

# In a sample of a context, a value that only the run will know, and that may have any keys.
ANYTHING = object()
_THROUGH_JSON = "; for text in JSON, read it through fromJSON"


@dataclass(frozen=True)
class Gap:
    """The first key on a path that no sample has."""

    depth: int
    key: str
    # The keys that there are in its place.
    others: list[str]

    @property
    def hint(self) -> str:
        """The end of a message, or nothing if there is no other key."""
        if self.others and self.others == [str(index) for index in range(len(self.others))]:
            return f"; the last index is {self.others[-1]}"
        return nearest_or_all(self.key, self.others)


def find_gap(samples: Sequence[Json], path: Sequence[str | None]) -> Gap | None:
    level = list(samples)
    for depth, key in enumerate(path):
        if not level or any(value is ANYTHING for value in level):
            return None
        entries = [entry for value in level for entry in _entries(value)]
        level = [value for name, value in entries if key is None or name.lower() == key.lower()]
        if key is not None and not level:
            return Gap(depth, key, list(dict.fromkeys(name for name, _ in entries)))
    return None


def _entries(value: Json) -> Iterable[tuple[str, Json]]:
    if isinstance(value, list):
        return ((str(index), item) for index, item in enumerate(value))
    return value.items() if isinstance(value, dict) else ()


@dataclass(frozen=True)
class Lack:
    """A value that the run reads and lacks."""

    name: str
    # As in "is not set".
    state: str
    # As in "; pass --var NAME=VALUE".
    remedy: str


class Given:
    """The contexts that whoever submits the run fills in."""

    def __init__(self, spec: Node, dialect: Dialect) -> None:
        def values(key: str) -> dict[str, Json]:
            return spec[key].value if isinstance(spec[key].content, dict) else {}

        own = {key: key for key in OWN_KEYS if key != "workflow" or spec["workflow"]}
        self._contexts = {"github": own | values("github"), "vars": values("vars"), "inputs": values("inputs")}
        self._dialect = dialect

    def lack(self, reference: Reference) -> Lack | None:
        context = self._contexts.get(reference.context)
        if context is None:
            return None
        if reference.context == "vars" and not context and reference.path[:1] in ((), (None,)):
            return Lack("vars", "has no values", "; pass --var NAME=VALUE")
        if not (gap := find_gap([context], reference.path)):
            return None
        if self._dialect is Dialect.GITHUB and reference.context == "github" and input_path(reference) is not None:
            return self.lack(Reference("inputs", reference.path[2:]))
        name = dotted(reference)
        if reference.context == "inputs":
            return Lack(name, "does not exist", self._for_an_input(gap))
        if reference.context == "vars":
            return self._of_vars(name, reference.path, gap)
        return _of_github(name, reference.path, gap)

    def emptiness(self, reference: Reference) -> Lack | None:
        """For a value that is there, and is empty."""
        path = input_path(reference)
        reference = reference if path is None else Reference("inputs", path)
        flag = {"inputs": "-i", "vars": "--var", "github": "--github"}.get(reference.context)
        # Only --github reaches inside a value.
        if not (flag and reference.path) or None in reference.path or (flag != "--github" and reference.path[1:]):
            return None
        value: Json = self._contexts[reference.context]
        for key in reference.path:
            value = next((item for name, item in _entries(value) if name.lower() == str(key).lower()), ANYTHING)
        if value is None or (isinstance(value, str) and not value.strip()):
            name = dotted(reference)
            return Lack(name, "is empty", _flag(flag, name.partition(".")[2]))
        return None

    def _for_an_input(self, gap: Gap) -> str:
        if gap.depth:
            return gap.hint or _THROUGH_JSON
        way = _flag("-i", gap.key) if self._dialect is Dialect.RUN else "; declare it among the workflow's inputs"
        return did_you_mean(gap.key, gap.others) or f"{way}{gap.hint}"

    def _of_vars(self, name: str, path: Sequence[str | None], gap: Gap) -> Lack:
        if len(path) == 1:
            return Lack(name, "is not set", _flag("--var", gap.key) + did_you_mean(gap.key, gap.others))
        # --var gives only text, which has no keys.
        if self._dialect is Dialect.RUN and not gap.depth:
            return Lack(name, "is not set", f"; add it to spec.vars{did_you_mean(gap.key, gap.others)}")
        return Lack(name, "does not exist", (gap.hint if gap.depth else "") or _THROUGH_JSON)


def _of_github(name: str, path: Sequence[str | None], gap: Gap) -> Lack:
    first = str(path[0]).lower()
    if first in VARIABLES.values() and path[1:]:
        return Lack(name, "does not exist", f"; github.{first} is text, so drop what follows it")
    if first == "token":
        return Lack(name, "is not set", "; write secrets.GITHUB_TOKEN, and pass --secret GITHUB_TOKEN=SECRET/KEY")
    # A list can be given as a map with numbers for keys.
    keys = ["0" if key is None else key for key in path] + ["KEY"] * (name.lower() == "github.event")
    if any("." in key for key in keys):
        return Lack(name, "is not set", "; write a dot between keys, and none inside one")
    is_real = gap.depth or first in (*VARIABLES.values(), "event")
    hint = "" if is_real else did_you_mean(gap.key, [*gap.others, *VARIABLES.values(), "event"])
    return Lack(name, "is not set", _flag("--github", ".".join(keys)) + hint)


def _flag(flag: str, key: str) -> str:
    if not key or "=" in key:
        return "; no flag can set that name, so choose another"
    return f"; pass {flag} {shlex.quote(key)}=VALUE"


def with_env_followed(reads: Sequence[Read], at: Sequence[Read]) -> Iterator[Read]:
    """The reads `at`, and those in the values of the variables that they read."""
    unread, seen = list(at), set()
    while unread:
        yield (read := unread.pop(0))
        if read.reference.context == "env" and (name := dotted(read.reference).lower()) not in seen:
            seen.add(name)
            defining = (each for each in reads if ".".join(map(str, each.position[-2:])).lower() == name)
            unread += (replace(each, place=read.place) for each in defining if each.job_id in (None, read.job_id))
