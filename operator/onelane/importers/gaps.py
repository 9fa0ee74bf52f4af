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


@dataclass(frozen=True)
class Gap:
    """The first key on a path that no sample has."""

    depth: int
    key: str
    # The keys that there are in its place.
    others: list[str]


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
    """A value of github, vars or inputs that the run lacks."""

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
        if self._dialect is Dialect.GITHUB and (path := input_path(reference)) is not None:
            reference = Reference("inputs", path)
        if reference.context not in self._contexts:
            return None
        if reference.context == "vars" and not self._contexts["vars"] and not any(reference.path[:1]):
            return Lack("vars", "has no values", "; pass --var NAME=VALUE")
        if not (gap := find_gap([self._contexts[reference.context]], reference.path)):
            return None
        name = dotted(reference)
        if reference.context == "inputs":
            return Lack(name, "does not exist", self._for_an_input(gap))
        if reference.context == "vars" and gap.depth:
            return Lack(name, "does not exist", "; for text in JSON, read it through fromJSON")
        # A list can be given as a map with numbers for keys.
        key = shlex.quote(".".join("0" if key is None else key for key in reference.path))
        if reference.context == "vars":
            return Lack(name, "is not set", f"; pass --var {key}=VALUE{did_you_mean(gap.key, gap.others)}")
        if name.lower() == "github.token":
            way = "; write secrets.GITHUB_TOKEN, and pass --secret GITHUB_TOKEN=SECRET/KEY"
            return Lack(name, "is not set", way)
        is_real = gap.depth or gap.key.lower() in (*VARIABLES.values(), "event")
        hint = "" if is_real else did_you_mean(gap.key, [*gap.others, *VARIABLES.values(), "event"])
        return Lack(name, "is not set", f"; pass --github {key}=VALUE{hint}")

    def emptiness(self, reference: Reference) -> Lack | None:
        """For a value that is there, and is empty."""
        path = input_path(reference)
        reference = reference if path is None else Reference("inputs", path)
        flag = {"inputs": "-i", "vars": "--var", "github": "--github"}.get(reference.context)
        if not (flag and reference.path) or None in reference.path:
            return None
        value: Json = self._contexts[reference.context]
        for key in reference.path:
            value = next((item for name, item in _entries(value) if name.lower() == str(key).lower()), ANYTHING)
        if value is None or (isinstance(value, str) and not value.strip()):
            name = dotted(reference)
            return Lack(name, "is empty", f"; pass {flag} {shlex.quote(name.partition('.')[2])}=VALUE")
        return None

    def _for_an_input(self, gap: Gap) -> str:
        if gap.depth:
            return nearest_or_all(gap.key, gap.others) or "; for text in JSON, read it through fromJSON"
        where = "on.workflow_dispatch.inputs" if self._dialect is Dialect.GITHUB else "inputs"
        way = f"pass -i {shlex.quote(gap.key)}=VALUE" if self._dialect is Dialect.RUN else f"declare it under {where}"
        return did_you_mean(gap.key, gap.others) or f"; {way}{nearest_or_all(gap.key, gap.others)}"


def with_env_followed(reads: Sequence[Read], at: Sequence[Read]) -> Iterator[Read]:
    """The reads `at`, and those in the values of the variables that they read."""
    unread, seen = list(at), set()
    while unread:
        yield (read := unread.pop(0))
        if read.reference.context == "env" and (name := dotted(read.reference).lower()) not in seen:
            seen.add(name)
            defining = (each for each in reads if ".".join(map(str, each.position[-2:])).lower() == name)
            unread += (replace(each, place=read.place) for each in defining if each.job_id in (None, read.job_id))
