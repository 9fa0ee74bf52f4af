"""Each refusal says what to write or pass instead, and doing that gets the file accepted."""

import pytest

from tests.unit.importers.flows import STEPS, expr, github, h2o, reading, refusal, run, spec_of

TOKEN = {"secrets": {"TOKEN": "ci/token"}}
ACTION = {"id": "Meta", "uses": "acme/meta@v2"}
TAG = expr("steps.meta.outputs.tag")


@pytest.mark.parametrize(
    ("source", "way", "mended"),
    [
        ("github.run_id + 1", "join text with format()", "format('{0}1', github.run_id)"),
        ("true ? 1 : 2", "CONDITION && A || B", "true && 1 || 2"),
        ("two words", "put text in single quotes", "'two words'"),
        ("contains('a', 'b'", "close its brackets", "contains('a', 'b')"),
        ("1.2.3", "put it in single quotes", "'1.2.3'"),
        ("startWith('a', 'b')", "did you mean startsWith?", "startsWith('a', 'b')"),
        ("lower('A')", "use one of contains", "contains('A', 'a')"),
        ("format('{0}{1}', 1)", "add one", "format('{0}{1}', 1, 2)"),
        ("fromJSON('a, b')", 'give it JSON, such as ["a", "b"]', """fromJSON('["a", "b"]')"""),
        ("fromJSON('')", "fromJSON(TEXT || '{}')", "fromJSON('' || '{}')"),
        ("'open", "write ${{ '${{' }}", "'${{'"),
        ("", "put an expression in it", "1"),
        ("runner.temp", "/tmp for runner.temp", "'/tmp'"),
        ("secrets[github.job]", "with its name written out", "secrets.TOKEN"),
    ],
)
def test_a_bad_expression_is_refused_with_a_way_that_works(source, way, mended):
    assert way in refusal(github(reading(source)), **TOKEN)
    assert spec_of(github(reading(mended)), **TOKEN)


@pytest.mark.parametrize(
    ("dialect", "job", "way", "mended"),
    [
        (github, {"env": expr("fromJSON('{}')")}, "KEY: ${{ fromJSON(TEXT).KEY }}", reading("fromJSON('{}').SEEN")),
        (run, {"env": expr("fromJSON('{}')")}, "write each key out", reading("fromJSON('{}').SEEN")),
        (
            github,
            {"steps": [*STEPS, {"if": "always()", "run": "true"}]},
            "use continue-on-error on the steps before",
            {"steps": [{"run": "true", "continue-on-error": True}, *STEPS]},
        ),
        (
            github,
            {"strategy": {"matrix": {"n": expr("'[1]'")}}},
            "fromJSON turns text into one",
            {"strategy": {"matrix": {"n": expr("fromJSON('[1]')")}}},
        ),
        (
            github,
            {"concurrency": expr("matrix.zon"), "strategy": {"matrix": {"zone": ["a"]}}},
            "the matrix has no key zon; did you mean zone?",
            {"concurrency": expr("matrix.zone"), "strategy": {"matrix": {"zone": ["a"]}}},
        ),
        (github, {"concurrency": expr("null")}, "write a fixed word", {"concurrency": f"lane{expr('null')}"}),
        (github, {"container": expr("null")}, "|| 'IMAGE'", {"container": expr("null || 'alpine'")}),
        (github, {"steps": [{"name": "a"}]}, ": a step needs run", {"steps": [{"name": "a", "run": "true"}]}),
        (github, {"steps": STEPS * 65}, "at most 64 items, not 65; join some", {"steps": STEPS * 64}),
        (github, {"if": "secrets.TOKEN"}, "test it in the script", reading("secrets.TOKEN")),
        (h2o, reading(".inputs.a | lower"), "of Go templates, only references", reading(".inputs.a")),
        (h2o, reading("not .inputs.a"), "of Go templates, only references", reading(".inputs.a")),
        (h2o, {"depends_on": ["work"]}, "out of depends_on", {"depends_on": []}),
        (run, {"stratgy": {}}, "did you mean strategy?", {"strategy": {"matrix": {"n": [1]}}}),
        (run, {"strategy": {}}, "matrix is required; add it", {"strategy": {"matrix": {"n": [1]}}}),
        (run, {"image": 3}, "must be text; put it in quotes", {"image": "3"}),
        (run, {"steps": [{"command": []}]}, "must not be empty", {"steps": [{"command": ["true"]}]}),
        (
            run,
            {"concurrency": {"group": "a", "namespace": "Team_A"}},
            "lower-case letters, digits and -",
            {"concurrency": {"group": "a", "namespace": "team-a"}},
        ),
    ],
)
def test_a_bad_job_is_refused_with_a_way_that_works(dialect, job, way, mended):
    assert way in refusal(dialect(job), **TOKEN)
    assert spec_of(dialect(mended), **TOKEN)


@pytest.mark.parametrize(
    ("document", "flag", "flags"),
    [
        (github(concurrency=expr("github.head_ref")), "--github head_ref=VALUE", {"github": {"head_ref": "a"}}),
        (github(concurrency=expr("env.A"), env={"A": expr("vars.a")}), "--var a=VALUE", {"variables": {"a": "a"}}),
        (h2o(concurrency=expr(".inputs.a"), inputs={"a": {}}), "-i a=VALUE", {"inputs": {"a": "a"}}),
        (github({"container": expr("vars.IMAGE")}), "--var IMAGE=VALUE", {"variables": {"IMAGE": "a"}}),
        (
            github({"strategy": {"matrix": {"n": expr("fromJSON(vars.N)")}}}),
            "--var N=VALUE",
            {"variables": {"N": "[1]"}},
        ),
        (run(concurrency={"group": "a", "weight": expr("vars.w")}), "--var w=VALUE", {"variables": {"w": "2"}}),
    ],
)
def test_a_refusal_for_want_of_a_value_names_its_flag(document, flag, flags):
    assert refusal(document).endswith(f"; pass {flag}")
    assert spec_of(document, **flags)


@pytest.mark.parametrize("condition", ["failure() && github.ref", "runner.os == vars.OS"])
def test_no_flag_is_offered_for_a_fault_that_no_value_mends(condition):
    assert "pass --" not in refusal(github({"steps": [{"if": condition, "run": "true"}]}))


def test_all_missing_secrets_are_named_at_once():
    document = github(reading("secrets.TOKEN"), env={"A": expr("secrets.PIN"), "B": expr("secrets.Key")})

    assert refusal(document, **TOKEN).endswith("is not given; pass --secret NAME=SECRET/KEY for each of PIN, Key")


@pytest.mark.parametrize(
    ("document", "key", "cause"),
    [
        (github({"steps": [ACTION, *STEPS], "outputs": {"tag": TAG}}), "uses", "write a run step with that id"),
        (github({"steps": [ACTION, {"run": f"echo {TAG}"}]}), "uses", "leaves the value in a file"),
        (github({"need": "a", "if": "needs.a.result"}, {"a": {}}), "need", "write needs for it"),
        (github({"steps": [{"script": "true"}]}), "script", "mend that key"),
        (h2o(reading(".secrets.pin"), secrets=[{"name": "store/1", "as": "pin"}]), "secrets", "SECRET/KEY for pin"),
    ],
)
def test_a_refusal_that_ignore_caused_says_so(document, key, cause):
    message = refusal(document, ignored=[key])

    assert f"--ignore {key} took" in message
    assert cause in message


@pytest.mark.parametrize(
    ("job", "key"),
    [({"steps": [ACTION]}, "uses"), ({"container": {"imgae": "a"}}, "imgae"), ({"contaner": "a"}, "contaner")],
)
def test_an_image_that_is_missing_through_ignore_says_so(job, key):
    assert f"--ignore {key} took" in refusal(github(job), ignored=[key], image=None)


@pytest.mark.parametrize(
    ("document", "key"),
    [
        (github({"outputs": {"tag": TAG}}, {"other": {"steps": [ACTION, *STEPS]}}), "uses"),
        (github({"environment": "prod", "needs": "nobody"}), "environment"),
        (h2o(reading(".secrets.other"), secrets=[{"name": "store/1", "as": "pin"}]), "secrets"),
    ],
)
def test_ignore_is_not_blamed_for_another_fault(document, key):
    assert "--ignore" not in refusal(document, ignored=[key])


def test_a_file_that_is_no_workflow_is_told_what_one_is():
    assert "a map of jobs at its top, or with kind: WorkflowRun" in refusal({"runs": {"using": "composite"}})
