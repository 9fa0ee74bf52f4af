"""Checks the labels that a user gives a run, also where no API server will."""

import re
from collections.abc import Mapping

from onelane.api import names
from onelane.client.errors import InvalidRequest
from onelane.client.spellings import is_object_name

_WORD = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_WORD_RULE = "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"


def check_labels(labels: Mapping[str, str]) -> None:
    for key, value in labels.items():
        if cause := _fault(key, value):
            raise InvalidRequest(f"--label {key[:320]}: {cause}")


def _fault(key: str, value: str) -> str | None:
    prefix, slash, name = key.rpartition("/")
    if slash and not is_object_name(prefix):
        return "what stands before the / must be a domain in lower case, such as example.com"
    if f".{prefix}".endswith(f".{names.API_GROUP}"):
        return f"the labels of {names.API_GROUP} are Onelane's own; choose another key"
    if not _WORD.fullmatch(name):
        return f"a key has {_WORD_RULE}"
    if value and not _WORD.fullmatch(value):
        return f"{value[:80]!r} cannot be a value, which has {_WORD_RULE}"
    return None
