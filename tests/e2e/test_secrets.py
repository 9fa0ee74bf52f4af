"""Secrets reach steps, and nothing that Onelane writes."""

import base64
import json

from hack.harness.space import script
from onelane.kube.kinds import EVENTS

MARK = "hunter2"
TOKEN = f'{MARK} it\'s "$(HOME)" $$ `id`\n*'


def test_a_secret_reaches_steps_unchanged_and_is_stored_nowhere(operator, space):
    values = {"token": TOKEN, "binary": f"{MARK}\0{MARK}"}
    data = {key: base64.b64encode(value.encode()).decode() for key, value in values.items()}
    space.api.request(
        "POST", f"/api/v1/namespaces/{space.namespace}/secrets", {"metadata": {"name": "registry"}, "data": data}
    )
    secrets = {key.upper(): {"name": "registry", "key": key} for key in values}
    common = {"secrets": secrets, "env": {"HEADER": "Bearer $${{ secrets.TOKEN }}!"}}
    printing = """printf '[%s]' ${{ secrets.token }} '${{ secrets['TOKEN'] }}' "$HEADER" ${{ env.HEADER }}"""
    jobs = {
        "main": script(printing, stepTemplate={"env": [{"name": "HEADER", "value": "overridden"}]}),
        "careless": {
            "steps": [{"id": "s", "run": 'echo ${{ secrets.TOKEN }} | tee "$GITHUB_OUTPUT"; exit 1'}],
            "outputs": {"unrelated": "${{ steps.s.outputs.unrelated }}"},
        },
        # No program can be given a NUL character, and the container runtime says so in words of its own.
        "unstartable": script("echo ${{ secrets.BINARY }}"),
    }
    space.create("run", concurrency="rotate-secrets", jobs=jobs, **common)
    space.create("leaky", concurrency="deploy-${{ env.header }}", **common)

    run, leaky = space.finished("run"), space.finished("leaky")
    assert space.logs("run") == f"[{TOKEN}]" * 2 + f"[Bearer ${TOKEN}!]" * 2
    assert [job["phase"] for job in run["jobs"].values()] == ["Failed", "Succeeded", "Failed"]
    assert leaky["message"].startswith("spec.concurrency.group: it reads a secret by way of env")
    space.event("run", "StepFailed")
    events = space.api.items(EVENTS.path(space.namespace), fieldSelector="involvedObject.kind=WorkflowRun")
    specs = [pod["spec"] for pod in space.pods("run")]
    assert MARK not in json.dumps([space.runs(), space.groups(), space.jobs("run"), specs, events]) + operator.log
