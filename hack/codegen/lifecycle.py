"""The parts of the architecture page that come from the table of transitions and the stop rules."""

import re
from collections import defaultdict

from onelane.api.status import JobStatus, RunStatus
from onelane.runs.attempt import Protection
from onelane.runs.lifecycle import TRANSITIONS, State
from onelane.runs.stop_rules import JOB_RULES, RUN_RULES

_SUBJECTS = {"A run": RunStatus, "A job": JobStatus}
_HELD_OFF = {
    Protection.NONE: "no",
    Protection.WITH_POD: "once it has a pod",
    Protection.UNDER_WAY: "once a step may have begun",
    Protection.BY_ANOTHER_GROUP: "once it has a pod, by another of its groups",
}


def with_generated_parts(page):
    for name, text in {"lifecycle": "\n\n".join([*map(_diagram, _SUBJECTS), _wakes()]), "stop-rules": _rules()}.items():
        page, count = re.subn(rf"(?s)(<!-- generated: {name} -->\n).*?(<!-- end -->)", rf"\g<1>{text}\n\2", page)
        assert count == 1, f"the page has no place for {name}"
    return page


def _diagram(subject):
    lines = [f"{subject}:", "", "```mermaid", "stateDiagram-v2", "    direction LR", f"    [*] --> {State.PENDING}"]
    for state, row in TRANSITIONS[_SUBJECTS[subject]].items():
        lines += [f"    {state} --> {following}: {event}" for event, following in row.moves.items()]
    return "\n".join([*lines, "```"])


def _wakes():
    cells = defaultdict(dict)
    for subject, model in _SUBJECTS.items():
        for state, row in TRANSITIONS[model].items():
            cells[state][subject] = ", ".join(row.wakes)
    rows = [[state, *(cells[state].get(subject, "") for subject in _SUBJECTS)] for state in State if state in cells]
    return _table(["state", "what wakes a run", "what wakes a job"], rows)


def _rules():
    chains = {"run": RUN_RULES, "job": JOB_RULES}
    rows = [
        [of, f"`{rule.check.__name__}`", _HELD_OFF[rule.held_off]] for of, rules in chains.items() for rule in rules
    ]
    return _table(["stops a", "rule", "held off by protection"], rows)


def _table(heading, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])
