"""Makes a valid run from a document and the flags of `submit`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from onelane.api.fields import InvalidSpec, Json
from onelane.errors import CommandError
from onelane.importers.declarations import Declaration, read_declaration
from onelane.importers.dialects import Dialect, dialect_of, identity_of
from onelane.importers.flags import Flags, with_flags
from onelane.importers.github import import_github
from onelane.importers.github_context import filled_in
from onelane.importers.h2o import import_h2o
from onelane.importers.manifest import import_manifest, own_metadata
from onelane.importers.node import Node
from onelane.importers.notes import Subject, take_notes
from onelane.importers.parse import parse_documents
from onelane.importers.refusals import refusal
from onelane.importers.runners import with_runners
from onelane.importers.translation import Translation
from onelane.plan.plan import Plan
from onelane.plan.probes import probes, slip
from onelane.plan.validate import validate

_WHAT_TO_SUBMIT = "submit a file with a map of jobs at its top, or with kind: WorkflowRun"


@dataclass(frozen=True)
class Draft:
    """A run that may still lack its name."""

    metadata: dict[str, Json]
    spec: dict[str, Json]
    notes: list[str]


def draft_runs(content: bytes, file: str, flags: Flags) -> tuple[list[Draft], list[str]]:
    """A run for each workflow in the file, and the notes for the user. One fault refuses the whole file."""
    drafts, notes = [], []
    documents = parse_documents(content, file)
    declarations = _declarations(documents)
    for document in documents:
        if dialect := dialect_of(document):
            drafts.append(_draft_run(document, dialect, flags, declarations))
            notes += drafts[-1].notes
        elif "kind" in document:
            notes.append(document.describe(f"this {document['kind'].text()} is left out; kubectl apply creates it"))
        else:
            raise document.error(f"this is no workflow and no WorkflowRun; {_WHAT_TO_SUBMIT}")
    if not drafts:
        raise CommandError(f"{file}: there is no workflow or WorkflowRun in it; {_WHAT_TO_SUBMIT}")
    return drafts, notes


def _declarations(documents: Sequence[Node]) -> list[Declaration]:
    found: list[Declaration] = []
    for document in documents:
        # It is not submitted, so a fault in it is for kubectl and lint to report.
        with suppress(CommandError):
            found += [read_declaration(document, len(found))] if document["kind"].content == "ConcurrencyGroup" else []
    return found


def _draft_run(document: Node, dialect: Dialect, flags: Flags, declarations: Sequence[Declaration]) -> Draft:
    translation = Translation(flags.ignored)
    spec = _import(document, dialect, flags, translation)
    if spec["rerunOf"] and (flags.inputs or flags.github or flags.variables or flags.image):
        raise spec["rerunOf"].error(
            "its results came from other values than the flags give; remove it to run every job"
        )
    metadata = own_metadata(document) if dialect is Dialect.RUN else {}

    def checked(spec: Node) -> Plan:
        try:
            plan = validate(spec.value, generate_name=None, run_id="run-id", namespace=metadata.get("namespace", ""))
            for probe in probes(plan):
                if complaint := flags.judge_job(probe.manifest):
                    raise slip(plan, probe, complaint)
        except InvalidSpec as error:
            raise refusal(error, spec, dialect, translation) from None
        return plan

    # A runner may be an expression, which only a valid run can evaluate.
    plan = checked(spec)
    if (on_runners := with_runners(spec, plan, flags.runners, translation)) is not spec:
        spec, plan = on_runners, checked(on_runners)
    take_notes(Subject(spec, plan, dialect, translation, declarations))
    return Draft(metadata, spec.value, translation.notes.lines())


def _import(document: Node, dialect: Dialect, flags: Flags, translation: Translation) -> Node:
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
    spec = with_flags(root.holding(identity | fields), dialect, flags)
    spec = filled_in(spec) if dialect is Dialect.GITHUB else spec
    # The jobs are the longest part, and read best at the end.
    ordered = sorted(spec.mapping().items(), key=lambda item: item[0] == "jobs")
    return root.holding({key: node for key, node in ordered if node.value not in (None, {})})
