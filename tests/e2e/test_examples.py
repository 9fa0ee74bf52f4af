"""The runs in examples/ and the README do what is said of them."""

from tests.install.manual import block
from tests.support.samples import EXAMPLES

POLICY = "production-group.yaml"
# Each file's group, and how its runs end if it is created that many times in quick succession.
EXPECTED = {
    "per-model-training.yaml": ("train-xgboost", ["Succeeded", "Superseded", "Succeeded"]),
    "latest-experiment-wins.yaml": ("experiment-churn", ["CanceledInProgress", "Succeeded"]),
    "pr-checks.yaml": ("checks-42", ["CanceledInProgress", "Succeeded"]),
    "no-cancel-on-release.yaml": ("build-refs/heads/release/1.4", ["Succeeded", "Succeeded"]),
    "production-deploy.yaml": (None, ["Succeeded", "Succeeded"]),
}


def test_every_example_runs_as_described(start_operator, space):
    assert {path.name for path in EXAMPLES.glob("*.yaml")} == {POLICY, *EXPECTED}
    space.kubectl("apply", "-f", EXAMPLES / POLICY)

    def create(text, times):
        copies = "---\n".join([text] * times)
        return space.kubectl("create", "-f", "-", "-o", "jsonpath={.metadata.name} ", input=copies).stdout.split()

    runs = {file: create((EXAMPLES / file).read_text(), len(endings)) for file, (_, endings) in EXPECTED.items()}
    from_readme = create(block("../README.md", "Onelane", "yaml"), 3)
    # Started last, so that no run can end before the next arrives.
    start_operator()

    for file, (group, endings) in EXPECTED.items():
        assert space.endings(*runs[file]) == endings, file
        assert space.status(runs[file][-1]).get("group") == group
    assert space.endings(*from_readme) == ["Succeeded", "Superseded", "Succeeded"]
    assert space.logs(runs["per-model-training.yaml"][0], "train", "step-2-train") == "training xgboost on 1000 rows\n"
    assert space.logs(runs["pr-checks.yaml"][1], "report") == "the tests ended with success\n"
    deploys = [space.status(run, "deploy") for run in runs["production-deploy.yaml"]]
    assert [deploy["group"] for deploy in deploys] == ["deploy-prod", "deploy-prod"]
