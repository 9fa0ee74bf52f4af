"""What scripts expect of GitHub's runners: variables, files and commands."""

import re

from onelane.expressions import Reference
from onelane.importers.dialects import Dialect
from onelane.importers.github_context import VARIABLES
from onelane.importers.notes.subject import Script, Subject
from onelane.importers.notes.variables import variables_read, without_comments
from onelane.importers.reads import dotted, starts_with
from onelane.plan.preview import preview_legs

_ONLY_GITHUB = "which only GitHub's runners set"
_NO_FILE = "so there is no such file"
_PASS_ON = "set the variable in env, or pass its value in a file in $ONELANE_WORKSPACE"
_EXTEND_PATH = "extend PATH in each step that needs it"
# By the key in the github context, and for the variable that is GITHUB_ and that key in capitals.
_FILES = {
    "env": _PASS_ON,
    "path": _EXTEND_PATH,
    "state": "use a file in $ONELANE_WORKSPACE",
    "step_summary": "set GITHUB_STEP_SUMMARY to /dev/null in env, or print the text",
    "event_path": "read github.event, and pass --github event.KEY=VALUE",
}
_OTHER_VARIABLES = re.compile(r"GITHUB_ACTION(S|_PATH|_REPOSITORY|_REF)|RUNNER_(OS|ARCH|NAME|ENVIRONMENT)")
_FOLDERS = ("RUNNER_TEMP", "RUNNER_TOOL_CACHE", "RUNNER_WORKSPACE")
_COMMANDS = {
    "set-output": 'write NAME=VALUE to "$GITHUB_OUTPUT"',
    "set-env": _PASS_ON,
    "add-path": _EXTEND_PATH,
    "add-mask": "nothing is masked, and this line prints the value, so remove it",
}
_COMMAND = re.compile(rf"(?:::|##\[)({'|'.join(_COMMANDS)})[ :\]]")


def is_file_of_runner(reference: Reference) -> bool:
    return any(starts_with(reference, "github", key) for key in (*_FILES, "output"))


def is_variable_of_runner(name: str) -> bool:
    return name in (*VARIABLES, *_FOLDERS, *(f"GITHUB_{key.upper()}" for key in _FILES))


def note_runner_features(subject: Subject) -> None:
    for script in subject.scripts:
        for name in variables_read(script.text):
            if not _is_set(name, script, subject):
                _note_variable(subject, script, name)
        for command in _COMMAND.findall(without_comments(script.text)):
            subject.note(script.place, f"only GitHub's runners act on ::{command}; {_COMMANDS[command]}")
    for read in subject.reads:
        if is_file_of_runner(read.reference) and subject.given.lack(read.reference):
            key = str(read.reference.path[0]).lower()
            way = f"{_NO_FILE}; {_FILES[key]}" if key in _FILES else 'so it is blank; write "$GITHUB_OUTPUT"'
            subject.note(read.place, f"it reads {dotted(read.reference)}, {_ONLY_GITHUB}, {way}", topic=("file", key))
    if subject.dialect is Dialect.GITHUB:
        _note_order_of_legs(subject)


def _is_set(name: str, script: Script, subject: Subject) -> bool:
    spec = subject.plan.spec
    from_template = (each.get("name") for each in script.template.get("env", ()))
    if name in (*spec.env, *spec.jobs[script.job_id].env, *script.step.env, *from_template):
        return True
    # A WorkflowRun's author knows that there is no runner, and may well fill the variable in this way.
    return subject.dialect is Dialect.RUN and "envFrom" in script.template


def _note_variable(subject: Subject, script: Script, name: str) -> None:
    key = name.removeprefix("GITHUB_").lower()
    if name in VARIABLES and subject.dialect is not Dialect.GITHUB:
        way = f"add {name}: ${{{{ github.{key} }}}} to env"
        subject.note(script.place, f"the script reads ${name}, which only a file of GitHub Actions gets; {way}")
    elif name in VARIABLES and (lack := subject.given.lack(Reference("github", (key,)))):
        subject.note_lack(script.place, lack, f"${name} is blank")
    elif name.startswith("GITHUB_") and key in _FILES:
        note = f"the script uses ${name}, {_ONLY_GITHUB}, {_NO_FILE}; {_FILES[key]}"
        subject.note(script.place, note, topic=("file", key))
    elif name in _FOLDERS:
        way = "set it in env, to ${{ github.workspace }} if steps share it"
        subject.note(script.place, f"the script reads ${name}, {_ONLY_GITHUB}; {way}")
    elif _OTHER_VARIABLES.fullmatch(name):
        subject.note(script.place, f"the script reads ${name}, {_ONLY_GITHUB}; set it in env")


def _note_order_of_legs(subject: Subject) -> None:
    for job_id, job in subject.plan.spec.jobs.items():
        if not (job.strategy and isinstance(job.strategy.matrix, dict) and preview_legs(subject.plan, job_id)):
            continue
        axes = [
            key for key, values in job.strategy.matrix.items() if key not in ("include", "exclude") and _vary(values)
        ]
        own_reads = (read for read in subject.reads if read.job_id == job_id and "concurrency" not in read.position)
        is_numbered = any(starts_with(read.reference, "strategy", "job-index") for read in own_reads)
        if axes != sorted(axes) and (is_numbered or job.strategy.max_parallel == 1):
            note = (
                "its legs are ordered with the keys sorted, unlike on GitHub; for another order, list them in include"
            )
            subject.note(subject.spec["jobs"][job_id]["strategy"]["matrix"], note)


def _vary(values: object) -> bool:
    return not isinstance(values, list) or len(values) > 1
