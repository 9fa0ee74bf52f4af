"""Finds workflow files and reads their bytes."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from onelane.errors import CommandError
from onelane.importers.dialects import STDIN
from onelane.importers.helm import hook_outlines
from onelane.importers.node import Node
from onelane.importers.parse import MAX_BYTES
from onelane.importers.runners import parse_runner

_JOBS_OR_GROUP = re.compile(rb"""\bjobs["']?\s*:|kind["']?:\s*["']?ConcurrencyGroup""")
_YAML = (".yml", ".yaml")


def read_bytes(file: str) -> bytes:
    """One byte past the limit is enough for the parser to refuse the file."""
    try:
        if file == STDIN:
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with open(file, "rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise CommandError(f"{file}: {(error.strerror or 'cannot be read').lower()}") from None


def read_runners(files: Mapping[str, str]) -> dict[str, Node]:
    return {name: parse_runner(read_bytes(file), file) for name, file in files.items()}


def read_all(paths: Iterable[str]) -> tuple[dict[str, bytes], list[str]]:
    """The content of each file at or below `paths`, and a line for each that cannot be read."""
    # A file that is reached twice would share its groups with itself.
    files = {os.path.realpath(file): file for path in paths for file in _find_files(path)}
    contents: dict[str, bytes] = {}
    errors: list[str] = []
    for file in files.values():
        try:
            contents[file] = read_bytes(file)
        except CommandError as error:
            errors += error.args
    return contents, errors


def _find_files(path: str) -> Iterator[str]:
    """`path` itself, or the files below it that may be workflows."""
    if not os.path.isdir(path):
        yield path
        return
    for folder, subfolders, files in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if _is_searched(Path(folder, name)))
        for file in (Path(folder, name) for name in sorted(files)):
            if file.suffix in (*_YAML, ".json") and file.is_file() and _is_wanted(file):
                yield str(file)


def _is_searched(folder: Path) -> bool:
    is_hidden = folder.name.startswith(".") and folder.name != ".github"
    return not (is_hidden or folder.name in ("node_modules", "vendor"))


def _is_wanted(file: Path) -> bool:
    """Spares a repository's other YAML and JSON from being parsed, and so from being blamed."""
    is_template = any(
        each.name == "templates" and os.path.exists(each.with_name("Chart.yaml")) for each in file.parents
    )
    if file.parent.name == "workflows" and file.suffix in _YAML and not is_template:
        return True
    try:
        content = read_bytes(str(file))
    except CommandError:
        return False
    if is_template:
        return bool(hook_outlines(content, str(file)))
    # UTF-16 puts a zero beside each of these letters.
    return bool(_JOBS_OR_GROUP.search(content.replace(b"\0", b"")))
