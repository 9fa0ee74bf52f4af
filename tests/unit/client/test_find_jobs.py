import re
from dataclasses import replace

import pytest

from onelane.api.status import RunStatus
from onelane.client.errors import InvalidRequest
from onelane.client.find_jobs import jobs_named
from tests.unit.runs.story import WORK, Story

JOBS = {
    "fit": WORK | {"strategy": {"matrix": {"seed": list(range(11))}}},
    "fit-more": WORK | {"needs": "fit", "strategy": {"matrix": "${{ fromJSON(needs.fit.outputs.more) }}"}},
    "report": WORK,
}


@pytest.fixture(params=["seen by the operator", "not seen yet"])
def run(request):
    run = Story(jobs=JOBS).run
    return replace(run, status=RunStatus()) if request.param == "not seen yet" else run


def test_an_id_means_all_legs_and_a_key_one(run):
    assert list(jobs_named(run, "fit")) == [f"fit[{index}]" for index in range(11)]
    for key in ("fit[1]", "fit-more", "report"):
        assert list(jobs_named(run, key)) == [key]


@pytest.mark.parametrize(
    ("wanted", "hint"),
    [
        ("Reprot", "did you mean report?"),
        ("fitt[2]", "did you mean fit[2]?"),
        ("fit[11]", "the legs of fit are fit[0] to fit[10]"),
        ("fit-more[0]", "not known before its turn"),
        ("report[0]", "report has no legs"),
        ("", "it has fit, fit-more, report"),
    ],
)
def test_a_wrong_name_gets_a_hint(run, wanted, hint):
    with pytest.raises(InvalidRequest, match=re.escape(hint)):
        jobs_named(run, wanted)


@pytest.mark.parametrize(("spec", "what"), [({"lock": {}}, "is a lock"), ({"forJob": {}}, "stands for a Job")])
def test_a_stand_in_has_no_jobs(spec, what):
    with pytest.raises(InvalidRequest, match=what):
        jobs_named(replace(Story().run, spec=spec), "main")
