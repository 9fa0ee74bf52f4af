"""What the imports of both dialects share: each key is mapped, dropped with a note, or refused by name."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from onelane.api.fields import Json
from onelane.api.spec import CANCEL_SPELLINGS
from onelane.importers.node import Node
from onelane.importers.notebook import Notebook
from onelane.importers.spelling import did_you_mean, nearest

NO_CALLS = "Onelane cannot call another workflow; copy its jobs in"
NO_STEP_TIMEOUT = "only a job can have a timeout; set it there, or use the timeout command"


@dataclass(frozen=True)
class Keys:
    """The keys of one kind of map in a workflow file."""

    # Those whose values go into the run unchanged, with their names there.
    copied: Mapping[str, str] = field(default_factory=dict)
    # Onelane's own fields, which the dialect lacks. They are copied unless --ignore names them.
    added: Collection[str] = ()
    # Those that the dialect's own code reads, or that are only labels.
    handled: Collection[str] = ()
    # Those that a run is the same without, and those that it is not, each with the reason.
    dropped: Mapping[str, str] = field(default_factory=dict)
    refused: Mapping[str, str] = field(default_factory=dict)


class Translation:
    """Collects all notes and refusals of a file, so that the user need not meet them one at a time."""

    def __init__(self, ignored: Collection[str]) -> None:
        self._ignored = ignored
        self.notes = Notebook()
        self.refusals: list[str] = []
        # Each key of --ignore with what it took out: that key's value, or the step or job that has it.
        self.left_out: list[tuple[str, Node]] = []
        # The unknown keys, each with the one that it is near.
        self.misspelled: dict[str, str] = {}
        # By the job's id.
        self.runners: dict[str, Node] = {}
        self.on_windows: list[str] = []

    def refuse(self, place: Node, key: str, reason: str, whole: Node | None = None) -> None:
        if key in self._ignored:
            self.notes.add(place, f"left out by --ignore {key}")
            self.left_out.append((key, place if whole is None else whole))
        else:
            self.refusals.append(place.describe(f"{reason} (--ignore {key} leaves it out)"))

    def copy(self, source: Node, keys: Keys) -> dict[str, Json]:
        """The copied keys under their new names."""
        fields: dict[str, Json] = {}
        for key, node in source.mapping().items():
            if key in keys.copied:
                fields |= {keys.copied[key]: node} if node else {}
            elif key in keys.added and key not in self._ignored:
                fields |= {key: node} if node else {}
            elif key in keys.dropped:
                self.notes.add(node, f"dropped, as {keys.dropped[key]}")
            elif key not in keys.handled:
                known = [*keys.copied, *keys.added, *keys.handled, *keys.dropped]
                if key not in keys.refused and (meant := nearest(key, known)):
                    self.misspelled[key] = meant
                self.refuse(node, key, keys.refused.get(key) or f"unknown key{did_you_mean(key, known)}")
        if "env" in fields:
            fields["env"] = environment(source["env"])
        if "concurrency" in fields:
            fields["concurrency"] = concurrency(source["concurrency"])
        return fields

    def action_of(self, source: Node, actions: Mapping[str, str]) -> str | None:
        """Refuses a step or job that is one of `actions`. Ignoring such a key leaves all of it out."""
        key = next((key for key in actions if key in source), None)
        if key:
            self.refuse(source[key], key, actions[key], whole=source)
        return key

    def steps_or_nothing(self, job: Node, steps: list[Node]) -> Node:
        """A job whose work was all left out keeps its place in the graph, and makes no pod."""
        if steps:
            return job["steps"].holding(steps)
        self.notes.add(job, "no step is left, so this job succeeds without doing anything")
        return job["steps"].holding([{"if": False, "run": "true"}])


def environment(source: Node) -> Node:
    return source.holding({name: node if node else "" for name, node in source.mapping().items()})


def concurrency(setting: Node) -> Node:
    """The block, or each of a list, in Onelane's own spelling. Two spellings stay, for validation to refuse."""
    if isinstance(setting.content, list):
        return setting.holding([_respelled(block) for block in setting.content])
    return _respelled(setting)


def _respelled(block: Node) -> Node:
    used = [spelling for spelling in CANCEL_SPELLINGS if spelling in block]
    if len(used) != 1:
        return block
    return block.holding({CANCEL_SPELLINGS[0] if key in used else key: node for key, node in block.mapping().items()})
