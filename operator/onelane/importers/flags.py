"""The flags of `submit`, and what they change in a spec of any dialect."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.objects import Body
from onelane.errors import CommandError
from onelane.importers.dialects import Dialect
from onelane.importers.github_context import typed, with_implied_renewed
from onelane.importers.node import Node
from onelane.plan.script import ScriptError, parse_shell


@dataclass(frozen=True)
class Flags:
    inputs: Mapping[str, str] = field(default_factory=dict)
    github: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict)
    image: str | None = None
    shell: str | None = None
    in_workspace: bool = False
    # Each runner's templates, by its name.
    runners: Mapping[str, Node] = field(default_factory=dict)
    ignored: Collection[str] = ()
    # Says what is wrong with a Job, where no operator will ask the API server.
    judge_job: Callable[[Body], str | None] = lambda _: None


def with_flags(spec: Node, dialect: Dialect, flags: Flags) -> Node:
    github = typed(flags.github) if dialect is Dialect.GITHUB else flags.github
    changes: dict[str, list[tuple[list[str], Json]]] = {
        "github": [(path.split(".", maxsplit=20), value) for path, value in github.items()],
        "vars": [([name], value) for name, value in flags.variables.items()],
        "secrets": [([name], _secret_key(name, source)) for name, source in flags.secrets.items()],
    }
    earlier = spec["github"].value
    for context, values in changes.items():
        for path, value in values:
            spec = spec.having(**{context: with_value(spec[context].value, path, value)})
    if flags.github and earlier:
        spec = with_implied_renewed(spec, earlier, flags.github)
    if flags.image:
        spec = spec.having(image=flags.image)
    if flags.in_workspace:
        # A step's relative workingDir starts from here, whatever an expression makes of it.
        spec = spec.having(stepTemplate=spec["stepTemplate"].having(workingDir=names.WORKSPACE))
    if flags.shell is not None:
        _check_shell(flags.shell)
        jobs = {job_id: _with_shell(job, flags.shell) for job_id, job in spec["jobs"].mapping().items()}
        spec = spec.having(jobs=jobs)
    return spec


def _check_shell(shell: str) -> None:
    if not shell.strip() or "${{" in shell:
        raise CommandError("--shell: must name a shell, such as bash")
    try:
        parse_shell(shell)
    except ScriptError as error:
        raise CommandError(f"--shell: {error}") from None


def _with_shell(job: Node, shell: str) -> Node:
    steps = [
        step.having(shell=shell) if step["run"] and not step["shell"] else step for step in job["steps"].sequence()
    ]
    return job.having(steps=steps) if steps else job


def with_value(tree: Json, path: Sequence[str], value: Json) -> Json:
    """A key keeps the spelling that it has, since expressions ignore case and would find only one of two."""
    if not path:
        return value
    entries = tree if isinstance(tree, dict) else {}
    key = next((key for key in entries if key.lower() == path[0].lower() and path[0] not in entries), path[0])
    return entries | {key: with_value(entries.get(key), path[1:], value)}


def _secret_key(name: str, source: str) -> dict[str, str]:
    secret, _, key = source.partition("/")
    if not (secret and key):
        # The text is not repeated, since it may be the secret's value by mistake.
        raise CommandError(f"--secret {name} must name a Secret and its key, as in --secret {name}=registry/token")
    return {"name": secret, "key": key}
