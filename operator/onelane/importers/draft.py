"""Makes a valid run from a document and the flags of `submit`."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from onelane.api.fields import InvalidSpec, Json
from onelane.api.objects import Body
from onelane.api.spec import blocks_of
from onelane.errors import CommandError
from onelane.importers.dialects import Dialect, dialect_of, identity_of
from onelane.importers.github import import_github
from onelane.importers.h2o import import_h2o
from onelane.importers.manifest import import_manifest, own_metadata
from onelane.importers.node import Node
from onelane.importers.parse import parse_documents
from onelane.importers.translation import Translation
from onelane.plan.concurrency import EvaluatedConcurrency, knows_group
from onelane.plan.plan import Plan
from onelane.plan.preview import preview_legs
from onelane.plan.probes import probes, slip
from onelane.plan.templates import merge
from onelane.plan.validate import validate


@dataclass(frozen=True)
class Flags:
    inputs: Mapping[str, str] = field(default_factory=dict)
    github: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict)
    image: str | None = None
    ignored: Collection[str] = ()
    # Says what is wrong with a Job, where no operator will ask the API server.
    judge_job: Callable[[Body], str | None] = lambda _: None


@dataclass(frozen=True)
class Draft:
    """A run that may still lack its name."""

    metadata: dict[str, Json]
    spec: dict[str, Json]
    notes: list[str]


def draft_runs(content: bytes, file: str, flags: Flags) -> tuple[list[Draft], list[str]]:
    """A run for each workflow in the file, and the notes for the user. One fault refuses the whole file."""
    drafts, notes = [], []
    for document in parse_documents(content, file):
        if dialect := dialect_of(document):
            drafts.append(_draft_run(document, dialect, flags))
            notes += drafts[-1].notes
        elif "kind" in document:
            notes.append(document.describe(f"this {document['kind'].text()} is left out; kubectl apply creates it"))
        else:
            raise document.error("this is no workflow, which has a map of jobs, and no WorkflowRun")
    if not drafts:
        raise CommandError(f"{file}: there is no workflow or WorkflowRun in it")
    return drafts, notes


def _draft_run(document: Node, dialect: Dialect, flags: Flags) -> Draft:
    translation = Translation(flags.ignored)
    if dialect is Dialect.RUN:
        fields = import_manifest(document, flags.inputs)
    elif dialect is Dialect.H2O:
        fields = import_h2o(document, flags.inputs, flags.secrets, translation)
    else:
        fields = import_github(document, flags.inputs, translation)
    if translation.refusals:
        raise CommandError(*translation.refusals)

    root = document["spec"] if dialect is Dialect.RUN else document
    identity = {"workflow": identity_of(document, dialect), "image": None}
    fields = _with_flags(root.holding(identity | fields), flags)
    spec = root.holding({key: node for key, node in fields.items() if node.value not in (None, {})})
    if spec["rerunOf"] and (flags.inputs or flags.github or flags.variables or flags.image):
        raise spec["rerunOf"].error(
            "its results came from other values than the flags give; remove it to run every job"
        )
    metadata = own_metadata(document) if dialect is Dialect.RUN else {}
    try:
        plan = validate(spec.value, generate_name=None, run_id="run-id", namespace=metadata.get("namespace", ""))
        for probe in probes(plan):
            if complaint := flags.judge_job(probe.manifest):
                raise slip(plan, probe, complaint)
    except InvalidSpec as error:
        raise _locate(error, spec) from None
    return Draft(metadata, spec.value, [*translation.notes, *_blank_notes(plan, spec)])


def _with_flags(spec: Node, flags: Flags) -> dict[str, Node]:
    fields = spec.mapping()
    secrets = {name: _secret_key(name, source) for name, source in flags.secrets.items()}
    for key, patch in {"github": _nest(flags.github), "vars": dict(flags.variables), "secrets": secrets}.items():
        if patch:
            fields[key] = spec[key].holding(merge(spec[key].value, patch))
    if flags.image:
        fields["image"] = spec["image"].holding(flags.image)
    return fields | {"jobs": fields.pop("jobs", spec["jobs"])}


def _nest(pairs: Mapping[str, str]) -> dict[str, Json]:
    """event.number=7 gives {"event": {"number": "7"}}."""
    nested: dict[str, Json] = {}
    for path, text in pairs.items():
        value: Json = text
        for key in reversed(path.split(".", maxsplit=20)):
            value = {key: value}
        nested = merge(nested, value)
    return nested


def _secret_key(name: str, source: str) -> dict[str, str]:
    secret, _, key = source.partition("/")
    if not (secret and key):
        # The text is not repeated, since it may be the secret's value by mistake.
        raise CommandError(f"--secret {name} must name a Secret and its key, as in --secret {name}=registry/token")
    return {"name": secret, "key": key}


def _locate(error: InvalidSpec, spec: Node) -> CommandError:
    path = error.field.removeprefix("spec")
    for_the_user_of_submit = {
        "no_image": "it has no image to run in; pass --image",
        "undeclared_secret": f"{error.cause}; pass --secret NAME=SECRET/KEY",
        "missing": f"{path.rpartition('.')[2]} is required",
    }
    return spec.closest(path).error(for_the_user_of_submit.get(error.code, error.cause))


def _blank_notes(plan: Plan, spec: Node) -> Iterator[str]:
    for path, joined in _known_groups(plan):
        if joined.blanks:
            flag = " with --github" if any("github." in blank for blank in joined.blanks) else ""
            cause = f"{', '.join(joined.blanks)} is not set, so the group is {joined.group!r} and others may share it"
            yield spec.closest(f"{path}.group").describe(f"{cause}; set it{flag}")


def _known_groups(plan: Plan) -> Iterator[tuple[str, EvaluatedConcurrency]]:
    """Each with its path: the run's, and those of each job or its first leg that can be known before the run."""
    yield from zip(blocks_of(plan.spec.concurrency, ".concurrency"), plan.concurrency, strict=True)
    for job_id in plan.order:
        blocks = blocks_of(plan.spec.jobs[job_id].concurrency, f".jobs.{job_id}.concurrency")
        if not (blocks and (legs := preview_legs(plan, job_id))):
            continue
        key, values = next(iter(legs.items()))
        # Validation let it pass, so the job's if keeps it from running.
        with suppress(InvalidSpec):
            scope = plan.job_scope(job_id, plan.leg_scope(key, plan.needs_scope(job_id, None), values, len(legs)))
            known = [path for path, block in blocks.items() if knows_group(block, scope, path)]
            yield from zip(known, plan.job_concurrency(job_id, scope), strict=True)
