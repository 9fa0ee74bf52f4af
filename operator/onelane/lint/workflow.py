"""What lint needs of a workflow, in one form for all dialects. The rest of the file is not judged."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from onelane.expressions import Reference
from onelane.importers.dialects import Dialect, identity_of, triggers_of
from onelane.importers.node import Node
from onelane.importers.reads import dotted, reads_in
from onelane.lint.blocks import Block, read_blocks, references
from onelane.lint.findings import Finding
from onelane.plan.checks import JOB_CONTEXTS, RUN_CONTEXTS, Rules

_READS_PULL_REQUEST = re.compile(r"event\.number|pull_request\.(number|head)|head_ref", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Job:
    id: str
    node: Node
    blocks: list[Block]
    needs: list[str]
    condition: str
    env: dict[str, str]
    matrix: Node
    # The template for the environment that it deploys to.
    environment: str | None
    # The file name of the workflow of the same repository that it calls.
    calls: str | None
    # Whether its workflow has no other job.
    is_alone: bool
    # The jobs that must end before it, also by way of others.
    ancestors: set["Job"] = field(default_factory=set)

    @cached_property
    def condition_reads(self) -> frozenset[str]:
        reads = reads_in(self.node["if"], ("jobs", self.id, "if"))
        return frozenset(dotted(read.reference).lower() for read in reads)


@dataclass(frozen=True, eq=False)
class Workflow:
    document: Node
    dialect: Dialect
    identity: str | None
    triggers: dict[str, Node]
    pushed_branches: list[str]
    # The names of the workflows whose runs start it.
    upstream_names: list[str]
    blocks: list[Block]
    env: dict[str, str]
    jobs: dict[str, Job]

    @property
    def file_name(self) -> str:
        return PurePath(self.document.file).name

    @cached_property
    def namespace(self) -> str:
        """Empty unless the file says which."""
        return self.document["metadata"]["namespace"].text()

    @cached_property
    def reads_pull_request(self) -> bool:
        """Whether its work is about one pull request."""
        return bool(_READS_PULL_REQUEST.search(str([self.document["env"].value, self.document["jobs"].value])))

    @cached_property
    def texts(self) -> list[str]:
        """Every template that lint may evaluate."""
        texts = [*(str(block.node.value) for block in self.blocks), *self.env.values()]
        for job in self.jobs.values():
            texts += [*(str(block.node.value) for block in job.blocks), job.condition, job.environment or ""]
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
    blocks = read_blocks(root, None, Rules(RUN_CONTEXTS, secret_env=_secret_names(env)), dialect, findings)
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
            blocks=read_blocks(node, job_id, rules, dialect, findings),
            needs=needs,
            condition=node["if"].text(),
            env=_env(node),
            matrix=_matrix(node, dialect),
            environment=_environment(node["environment"]),
            calls=PurePath(called).name if called.startswith("./") else None,
            is_alone=len(root["jobs"].mapping()) == 1,
        )
    for job in jobs.values():
        unread = list(job.needs)
        while unread:
            if (needed := jobs.get(unread.pop())) and needed not in job.ancestors:
                job.ancestors.add(needed)
                unread += needed.needs
    identity, triggers = identity_of(document, dialect), triggers_of(document) if dialect is Dialect.GITHUB else {}
    branches, upstream = document["on"]["push"]["branches"].texts(), document["on"]["workflow_run"]["workflows"].texts()
    return Workflow(document, dialect, identity, triggers, branches, upstream, blocks, env, jobs), findings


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
