"""Finds the GITHUB_ and RUNNER_ variables that a script reads, in any language."""

import re
from collections.abc import Iterator

_NAME = r"((?:GITHUB|RUNNER)_[A-Z_]++)\b"
_SPELLINGS = (
    # sh. A script that gives a default does not depend on the variable.
    rf"(?<!\\)\${_NAME}",
    rf"(?<!\\)\$\{{[#!]?{_NAME}(?!:?[-=][^}}])",
    # What goes to these two is lost, whatever stands in for them.
    r"(?<!\\)\$\{(GITHUB_ENV|GITHUB_PATH)\b",
    rf"\(\([^()$\n]{{0,80}}?\b{_NAME}",
    # Python, Node, Ruby, Perl, PHP and R.
    rf"""(?i:env|environ|get|fetch|EnvironmentVariable)(?:\??\.|[\[({{]\s*+['"]?| ['"]){_NAME}""",
    # A program that is handed the name.
    rf"(?:printenv|-e|--env) ++{_NAME}(?!=)",
    # PowerShell and cmd ignore case.
    rf"(?i:\benv:[\\/]?{_NAME})",
    rf"(?i:[%!]{_NAME}(?::[^%!\n]{{1,40}})?[%!])",
)
_READ = re.compile("|".join(_SPELLINGS))
_UNPACKED = re.compile(r"\{([^{}]*+)\} *+= *+process\.env\b")
_ASSIGNED = re.compile(rf"(?m)^[ \t]*+(?:export )?{_NAME}=.*")
# After code, a # with a quote behind it may well be inside a string.
_COMMENT = re.compile(r"""(?m)^[ \t]*+(?:#|//|(?i:rem) ).*|[ \t]# [^'"#\n]*+$""")
_PRINTED_AS_IT_IS = re.compile(r"\b(?:echo|printf|Write-Host) '[^'\n]*+'")


def without_comments(script: str) -> str:
    return _COMMENT.sub("", script)


def variables_read(script: str) -> list[str]:
    """Without those that it sets first."""
    code = _PRINTED_AS_IT_IS.sub("", without_comments(script))
    set_at = {found[1]: found.end() for found in reversed(list(_ASSIGNED.finditer(code)))}
    return list(dict.fromkeys(name for name, at in _reads(code) if at <= set_at.get(name, at)))


def _reads(code: str) -> Iterator[tuple[str, int]]:
    for found in _READ.finditer(code):
        yield "".join(found.groups("")).upper(), found.start()
    for found in _UNPACKED.finditer(code):
        yield from ((name, found.start()) for name in re.findall(rf"\b{_NAME}", found[1]))
