"""What submit --dry-run finds in templates, with no API server to ask."""

import json

import pytest

from hack.harness.space import manifest, script
from onelane.plan.probes import probes
from tests.unit.plan.builders import accept, job


@pytest.fixture
def dry_run(onelane, tmp_path):
    def run(**spec):
        (file := tmp_path / "run.json").write_text(json.dumps(manifest("run", **spec)))
        return onelane("submit", "--dry-run", file)

    return run


@pytest.mark.parametrize(
    ("templates", "words"),
    [
        ({"podTemplate": {"spec": {"nodeSelecter": {"a": "b"}}}}, 'unknown field "podTemplate.spec.nodeSelecter"'),
        ({"podTemplate": {"spec": {"tolerations": {"key": "gpu"}}}}, "spec.tolerations: input should be a valid list"),
        ({"podTemplate": {"spec": {"initContainers": [{"name": "a", "comand": []}]}}}, "initContainers[0].comand"),
        ({"stepTemplate": {"resource": {"limits": {}}}}, 'unknown field "stepTemplate.resource"'),
        ({"stepTemplate": {"resources": {"limits": {"memory": "64MB"}}}}, "limits.memory: '64MB' is no quantity"),
        ({"podTemplate": {"metadata": {"labels": {"a": 1}}}}, "labels.a: input should be a valid string"),
        ({"jobTemplate": {"metadata": {"name": "mine"}}}, "only maps of labels and annotations"),
    ],
)
@pytest.mark.parametrize("on_job", [False, True])
def test_a_slip_is_refused_with_its_field(dry_run, templates, words, on_job):
    done = dry_run(jobs={"main": script("true", **templates)}) if on_job else dry_run(**templates)

    assert done.code == 2
    assert f"spec{'.jobs.main' * on_job}.{next(iter(templates))}" in done.err
    assert words in done.err


def test_what_the_api_server_takes_is_no_slip(dry_run):
    step = {
        "resources": {"limits": {"cpu": 0.5, "nvidia.com/gpu": 1, "memory": "${{ matrix.size }}"}},
        "livenessProbe": {"httpGet": {"port": "http"}, "exec": None},
    }
    pod = {"spec": {"volumes": [{"name": "a", "emptyDir": {"sizeLimit": "1e9"}}], "nodeSelector": {"$patch": "delete"}}}
    main = script("true", strategy={"matrix": {"size": ["1Gi"]}}, stepTemplate=step)

    assert dry_run(podTemplate=pod, jobs={"main": main}).code == 0


def test_a_job_that_is_skipped_whatever_happens_is_not_judged():
    jobs = {"off": job(condition=False), "after": job(needs="off"), "rescue": job(condition="failure()", needs="off")}
    templated = {job_id: each | {"stepTemplate": {"workingDir": job_id}} for job_id, each in jobs.items()}

    assert [each.job_id for each in probes(accept(jobs=templated))] == ["rescue"]


def test_only_templates_that_differ_cost_a_probe():
    jobs = {"a": job(), "b": job(), "c": job(stepTemplate={"tty": True})}

    assert list(probes(accept())) == []
    assert [each.job_id for each in probes(accept(jobs=jobs))] == ["c"]
    assert [each.job_id for each in probes(accept(jobs=jobs, stepTemplate={"stdin": True}))] == ["a", "c"]
