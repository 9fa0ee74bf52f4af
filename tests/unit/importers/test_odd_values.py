"""A value of the wrong kind, anywhere in a file, gets a message and never a crash."""

import copy
import json
import random

import pytest
import yaml

from onelane.errors import CommandError
from onelane.importers.draft import draft_runs
from onelane.importers.flags import Flags
from onelane.lint.review import review
from tests.unit.importers.test_submit import GITHUB, H2O, RUN
from tests.unit.lint.test_lint import FOLDED

ODD = [
    None,
    True,
    -1,
    1e300,
    "",
    "a\0",
    "${{",
    "${{ fromJSON('[]') }}",
    "${{ env[0] }}",
    [],
    [None],
    [[{}]],
    {},
    {"": {}},
]
SAMPLES = {"h2o": H2O, "github": GITHUB, "run": RUN, "folded": FOLDED}
PER_SAMPLE = 60


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


@pytest.mark.parametrize("sample", SAMPLES)
def test_submit_and_lint_name_the_file_of_any_fault(sample):
    original = yaml.safe_load(SAMPLES[sample].replace("\non:", "\n'on':"))
    changes = [(path, value) for path in places(original) for value in ODD]
    faults = []
    for (*parents, last), value in random.Random(1).sample(changes, min(PER_SAMPLE, len(changes))):
        holder = document = copy.deepcopy(original)
        for key in parents:
            holder = holder[key]
        holder[last] = value
        content = json.dumps(document).encode()

        faults += review({"flow.yml": content}).errors
        try:
            draft_runs(content, "flow.yml", Flags(image="x", inputs={"model": "m"} if sample == "h2o" else {}))
        except CommandError as error:
            faults += error.args

    assert faults
    assert [fault for fault in faults if not fault.startswith("flow.yml:")] == []
