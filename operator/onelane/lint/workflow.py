"""What lint needs of a workflow, in one form for all dialects. The rest of the file is not judged."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePath

from pydantic import ValidationError

from onelane.api.fields import InvalidSpec
from onelane.api.spec import Concurrency, parse_concurrency
from onelane.expressions import Expression, ExpressionError, Reference, parse_template
from onelane.importers.dialects import Dialect, identity_of, triggers_of
from onelane.importers.node import Node
from onelane.importers.translation import concurrency
from onelane.lint.findings import Finding, Rule
from onelane.plan.checks import JOB_CONTEXTS, RUN_CONTEXTS, Rules, check_concurrency

USUAL_GROUP = "${{ github.workflow }}-${{ github.ref }}"


@dataclass(frozen=True, eq=False)
class Block:
    node: Node
    settings: Concurrency
    job: str | None

    @property
    def place(self) -> Node:
        return self.node.closest(".group")

    @property
    def template(self) -> str:
        return " ".join(self.settings.group.split())


@dataclass(frozen=True, eq=False)
class Job:
    id: str
    node: Node
    blocks: list[Block]
    needs: list[str]
    condition: str
    env: dict[str, str]
    matrix: Node
    # The environment that it deploys to.
    environment: str | None
    # The file name of the workflow of the same repository that it calls.
    calls: str | None


@dataclass(frozen=True, eq=False)
class Workflow:
    document: Node
    dialect: Dialect
    identity: str | None
    triggers: dict[str, Node]
    pushed_branches: list[str]
    blocks: list[Block]
    env: dict[str, str]
    jobs: dict[str, Job]

    @property
    def file_name(self) -> str:
        return PurePath(self.document.file).name

    @property
    def namespace(self) -> str:
        """Empty unless the file says which."""
        return self.document["metadata"]["namespace"].text()

    @property
    def texts(self) -> list[str]:
        """Every template that lint may evaluate."""
        texts = [*(str(block.node.value) for block in self.blocks), *self.env.values()]
        for job in self.jobs.values():
            texts += [*(str(block.node.value) for block in job.blocks), job.condition]
        return texts

    def is_same_as(self, other: "Workflow") -> bool:
        """Runs are instances of a workflow, and only count as different where both say which."""
        if Dialect.RUN in (self.dialect, other.dialect):
            return self.identity == other.identity or not (self.identity and other.identity)
        return self is other


def read_workflow(document: Node, dialect: Dialect) -> tuple[Workflow, list[Finding]]:
    """The workflow without its invalid blocks, and a finding for each of those."""
    root = document["spec"] if dialect is Dialect.RUN else document
    findings: list[Finding] = []
    env = _env(root)
    blocks = _blocks(root, None, Rules(RUN_CONTEXTS, secret_env=_secret_names(env)), findings)
    jobs = {}
    matrices = frozenset(job_id.lower() for job_id, node in root["jobs"].mapping().items() if _matrix(node, dialect))
    for job_id, node in root["jobs"].mapping().items():
        needs = (node["needs"] or node["depends_on"]).texts()
        secret_env = _secret_names(env | _env(node), _secret_names(env))
        rules = Rules(JOB_CONTEXTS, secret_env=secret_env, needs=frozenset(map(str.lower, needs)), matrices=matrices)
        called = node["uses"].text()
        jobs[job_id] = Job(
            id=job_id,
            node=node,
            blocks=_blocks(node, job_id, rules, findings),
            needs=needs,
            condition=node["if"].text(),
            env=_env(node),
            matrix=_matrix(node, dialect),
            environment=_environment(node["environment"]),
            calls=PurePath(called).name if called.startswith("./") else None,
        )
    triggers = triggers_of(document) if dialect is Dialect.GITHUB else {}
    branches = document["on"]["push"]["branches"].texts()
    return Workflow(document, dialect, identity_of(document, dialect), triggers, branches, blocks, env, jobs), findings


def references(texts: Iterable[str]) -> list[Reference]:
    """What these templates read. One that does not parse reads nothing."""
    found: list[Reference] = []
    for text in texts:
        try:
            parts = parse_template(text)
        except ExpressionError:
            continue
        found += [reference for part in parts if isinstance(part, Expression) for reference in part.references]
    return found


def usual_group(job: str | None) -> str:
    return f"{USUAL_GROUP}-{job}" if job else USUAL_GROUP


def _blocks(owner: Node, job: str | None, rules: Rules, findings: list[Finding]) -> list[Block]:
    setting = concurrency(owner["concurrency"])
    if not setting:
        return []
    blocks: list[Block] = []
    for node in setting.content if isinstance(setting.content, list) else [setting]:
        try:
            settings = Concurrency.model_validate(node.value)
            check_concurrency(settings, "", rules)
            blocks.append(Block(node, settings, job))
        except ValidationError as error:
            findings.append(_invalid(node, job, InvalidSpec.from_pydantic(error, "")))
        except InvalidSpec as fault:
            findings.append(_invalid(node, job, fault))
    if isinstance(setting.content, list) and len(blocks) == len(setting.content):
        try:
            check_concurrency(parse_concurrency(setting.value), "", rules)
        except ValueError as error:
            place = setting.closest(error.field) if isinstance(error, InvalidSpec) else setting
            cause = error.cause if isinstance(error, InvalidSpec) else error
            findings.append(Finding(Rule.INVALID_BLOCK, place, f"{place.field}: {cause}.", ""))
            return []
    return blocks


def _invalid(node: Node, job: str | None, fault: InvalidSpec) -> Finding:
    place = node.closest(fault.field)
    message = f"{node.field if place is node else place.field}: {fault.cause}."
    if fault.code == "missing":
        message = f"{node.field}: it has no group."
    keeps_group = node["group"] and place is not node["group"]
    better = str(node["group"].value) if keeps_group else usual_group(job)
    return Finding(Rule.INVALID_BLOCK, place, message, better)


def _matrix(job: Node, dialect: Dialect) -> Node:
    return job["matrix"] if dialect is Dialect.H2O else job["strategy"]["matrix"]


def _env(owner: Node) -> dict[str, str]:
    """GitHub also takes one expression for the whole of env, of which nothing can be known."""
    variables = owner["env"].content if isinstance(owner["env"].content, dict) else {}
    return {name: node.text() for name, node in variables.items() if not isinstance(node.content, dict | list)}


def _secret_names(env: dict[str, str], inherited: Collection[str] = ()) -> frozenset[str]:
    def is_secret(found: Reference) -> bool:
        return found.context == "secrets" or (found.context == "env" and str(*found.path[:1]).lower() in inherited)

    return frozenset(name.lower() for name, text in env.items() if any(map(is_secret, references([text]))))


def _environment(node: Node) -> str | None:
    if isinstance(node.content, dict):
        # With deployment: false, a job only borrows the environment's secrets.
        return None if node["deployment"].content is False else node["name"].text() or None
    return node.text() or None
