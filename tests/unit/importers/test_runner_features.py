"""What scripts expect of GitHub's runners, and what an import gives them."""

import pytest

from onelane.api.names import WORKSPACE
from onelane.plan.validate import validate
from tests.unit.importers.script_notes import draft, notes


@pytest.mark.parametrize("name", ["GITHUB_ENV", "GITHUB_PATH", "GITHUB_STEP_SUMMARY", "RUNNER_TEMP"])
@pytest.mark.parametrize(
    ("shell", "script"),
    [
        ("sh", "echo 'a=b' >>$@"),
        ("sh", 'echo "# a" | tee -a "${@:?}"'),
        ("sh", 'echo a >"${@:-}"'),
        ("sh", "sh -c 'echo a >>$@'"),
        ("sh", "printenv @"),
        ("sh", "echo $((1 + @))"),
        ("python", "os.environ.get(\n  '@'\n)"),
        ("pwsh", "'a' | Out-File ${Env:@}"),
        ("pwsh", "[Environment]::GetEnvironmentVariable('@')"),
        ("cmd", "echo a>>%@%"),
        ("python", "open(os.environ['@'], 'a')"),
        ("python", 'os.getenv("@")'),
        ("node {0}", "fs.appendFileSync(process.env.@, 'a')"),
        ("node {0}", "const { HOME, @ } = process.env"),
        ("ruby {0}", "ENV.fetch '@'"),
        ("perl {0}", "open F, '>>', $ENV{@}"),
    ],
)
def test_each_spelling_gets_the_note_until_the_variable_is_set(shell, script, name):
    step = {"shell": shell, "run": script.replace("@", name)}
    (note,) = notes(step)
    assert f"${name}, which only GitHub's runners set" in note
    assert notes(step | {"env": {name: "/dev/null"}}) == []


@pytest.mark.parametrize(
    "script",
    [
        'echo a=b >>"$GITHUB_OUTPUT"',
        "echo $GITHUB_ENVIRONMENT $MY_GITHUB_ENV GITHUB_ENV",
        "# echo a >>$GITHUB_ENV\ntrue # not $GITHUB_PATH",
        "echo 'there is no $GITHUB_ENV' \"or \\$GITHUB_PATH\"",
        'echo a >>"${GITHUB_STEP_SUMMARY:-/dev/null}"',
        "export GITHUB_SHA=abc\necho $GITHUB_SHA",
        "echo $GITHUB_WORKSPACE $GITHUB_RUN_ID $GITHUB_JOB $GITHUB_WORKFLOW $CI",
        "# echo ::set-output name=a::b\necho ::group::a",
    ],
)
def test_near_misses_get_none(script):
    assert notes(script) == []


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo a=b >>${{ github.env }}", "it reads github.env, which only"),
        ("echo a >>${{ github['PATH'] }}", "extend PATH"),
        ("echo '::set-output name=a::b'", 'write NAME=VALUE to "$GITHUB_OUTPUT"'),
        ('echo "##[set-output name=a;]b"', 'write NAME=VALUE to "$GITHUB_OUTPUT"'),
        ('echo "::add-mask::$A"', "prints the value"),
        ("GITHUB_SHA=${GITHUB_SHA#v}", "pass --github sha=VALUE"),
        ("echo $GITHUB_ENV ${{ github.env }}", "$GITHUB_ENV"),
    ],
)
def test_other_features_get_one_note(script, words):
    (note,) = notes(script)
    assert words in note


def scope_of(script, **github):
    drafted = draft(script, github=github)
    assert drafted.notes == []
    return validate(drafted.spec, generate_name=None, run_id="id-1", namespace="").scope("work")


def test_an_import_gets_the_variables_that_are_known():
    script = "echo $GITHUB_REF_NAME $GITHUB_REF_TYPE ${{ github.repository_owner }}"
    env = scope_of(script, ref="refs/tags/v/1", repository="us/it", head_ref="").contexts["env"]
    expected = {"WORKSPACE": WORKSPACE, "JOB": "work", "RUN_ID": "id-1", "RUN_ATTEMPT": "1", "HEAD_REF": ""}
    expected |= {"REF": "refs/tags/v/1", "REF_NAME": "v/1", "REF_TYPE": "tag", "REPOSITORY_OWNER": "us"}
    assert {key: env[f"GITHUB_{key}"] for key in expected} == expected
    assert "GITHUB_SHA" not in env


def test_a_given_value_beats_an_implied_one():
    assert scope_of("echo $GITHUB_REF_NAME", ref="refs/heads/a", REF_NAME="b").env["GITHUB_REF_NAME"] == ("b",)


def test_another_dialect_is_told_to_set_the_variable():
    assert "add GITHUB_RUN_ID: ${{ github.run_id }} to env" in notes("echo $GITHUB_RUN_ID", dialect="h2o")[0]


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("event.pull_request.draft", "false", False),
        ("ref_protected", "true", True),
        ("event.client_payload.dry", "false", "false"),
        ("head_ref", "false", "false"),
    ],
)
def test_only_what_is_a_boolean_on_github_becomes_one(key, text, value):
    assert scope_of("true", **{key: text}).value(f"${{{{ github.{key} }}}}", "") == value
