"""Finds the hooks in a chart's templates, which are not YAML until Helm has rendered them."""

import re
from pathlib import PurePath

from onelane.api.objects import HELM_HOOK
from onelane.importers.node import Node

_ACTION = re.compile(rb"(?<!\$)\{\{")
_COMMENT = re.compile(r"\{\{-? */\*.*?(\*/ *-?\}\}|\Z)", re.DOTALL)
_IS_RUN = re.compile(r"""kind: *["']?WorkflowRun\b""")
_KEY = re.compile(r""" *["']?([\w./-]+)["']? *:""")
# Labels and annotations count alike here, and only those with a prefix.
_MARK = re.compile(r"""["']?(?<![\w.-])([\w.-]+/[\w.-]+)["']? *:""")


def needs_rendering(content: bytes, file: str) -> bool:
    return "templates" in PurePath(file).parts and bool(_ACTION.search(content))


def hook_outlines(content: bytes, file: str) -> list[Node]:
    """For each WorkflowRun of a template that has Helm's annotation, a document with only the keys of its marks."""
    text = content.decode(errors="replace")
    documents: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n"), 1):
        if line.startswith("---"):
            documents.append([])
        elif not line.lstrip().startswith("#"):
            documents[-1].append((number, line))
    runs = (_marks(lines, file) for lines in documents if any(_IS_RUN.match(line) for _, line in lines))
    return [marks[HELM_HOOK].holding({"metadata": {"annotations": marks}}) for marks in runs if HELM_HOOK in marks]


def _marks(lines: list[tuple[int, str]], file: str) -> dict[str, Node]:
    marks, section = {}, ""
    for number, line in lines:
        if not line.startswith(" ") and (key := _KEY.match(line)):
            section = key[1]
        for name in _MARK.findall(line) if section == "metadata" else ():
            marks[name] = Node(file, number, f"metadata.annotations.{name}", "")
    return marks
