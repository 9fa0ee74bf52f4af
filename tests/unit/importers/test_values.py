"""Notes on values that are not set and names that can only be blank, and -i on a WorkflowRun."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

from onelane.importers.draft import draft_runs
from onelane.importers.flags import Flags
from onelane.plan.validate import validate
from tests.unit.importers.flows import expr, github, h2o, notes, only_note, reading, refusal, run, spec_of, text_of

ZONE = expr("vars.ZONE")
SIZES = {"strategy": {"matrix": {"size": ["s", "m"], "include": [{"size": "m", "disk": {"gb": 9}}]}}}
BUILD = {"build": {"outputs": {"digest": "x"}, "strategy": {"matrix": {"arch": ["arm"]}}}}
AFTER_BUILD = {"needs": "build"}


def seen(spec):
    plan = validate(spec, generate_name=None, run_id="id")
    return plan.job_scope("work", plan.needs_scope("work", {})).contexts["env"]["SEEN"]


@pytest.mark.parametrize(
    "document",
    [
        github(env={"A": ZONE}),
        github({"if": "vars.ZONE == 'eu'"}),
        github({"container": {"image": f"tools:1{ZONE}"}}),
        github({"container": {"image": "tools", "env": {"A": ZONE}}}),
        github({"outputs": {"zone": ZONE}}),
        github({"strategy": {"matrix": {"zone": [ZONE]}}}),
        github({"strategy": {"matrix": {"zone": [1]}, "fail-fast": ZONE}}),
        github({"concurrency": {"group": "g", "cancel-in-progress": ZONE}}),
        github({"steps": [{"run": f'echo "{ZONE}"'}]}),
        github({"steps": [{"run": "true", "if": "!vars.ZONE"}]}),
        github({"steps": [{"run": "true", "name": ZONE}]}),
        github(defaults={"run": {"working-directory": f"/srv/{ZONE}"}}),
        h2o(reading(".vars.ZONE")),
        run(podTemplate={"spec": {"nodeSelector": {"zone": ZONE}}}),
        run({"steps": [{"command": ["echo", ZONE]}]}),
    ],
)
def test_an_unset_value_gets_a_note_wherever_it_stands(document):
    assert "vars.ZONE is not set, so it is blank; pass --var ZONE=VALUE" in only_note(document)
    assert notes(document, variables={"zone": "0"}) == []


@pytest.mark.parametrize("dialect", [github, run])
@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("GitHub.Actor", ["--github Actor=VALUE"]),
        ("github['event']['issue'].title", ["--github event.issue.title=VALUE"]),
        (".vars.tier", ["--var tier=VALUE"]),
        ("vars['two words']", ["--var 'two words'=VALUE"]),
        ("vars['a.b']", ["--var a.b=VALUE"]),
        ("format('{0}{1}', vars.a, toJSON(github.sha))", ["--var a=VALUE", "--github sha=VALUE"]),
        ("vars.tier || VARS.TIER || vars['Tier']", ["--var tier=VALUE"]),
        ("github.event.commits[1].id", ["--github event.commits.1.id=VALUE"]),
        ("join(github.event.issue.labels.*.name)", ["--github event.issue.labels.0.name=VALUE"]),
        ("github.event.issue && github.event.issue.id", ["--github event.issue.id=VALUE"]),
        ("github.EVENT.a && github.event.b", ["--github EVENT.a=VALUE", "--github event.b=VALUE"]),
        ("toJSON(github.event)", ["--github event.KEY=VALUE"]),
        ("toJSON(vars)", ["--var NAME=VALUE"]),
        ("vars[format('{0}_URL', github.job)]", ["--var work_URL=VALUE"]),
    ],
)
def test_each_flag_works_as_it_is_printed(onelane, write, dialect, source, flags):
    command = ["submit", write("flow.yml", text_of(dialect(reading(source)))), "--dry-run", "--image", "alpine"]

    printed = [line.partition("; pass ")[2] for line in onelane(*command).err.splitlines()]
    followed = onelane(*command, *shlex.split(" ".join(printed)))

    assert printed == flags
    assert (followed.code, followed.err) == (0, "")
    assert "VALUE" in seen(yaml.safe_load(followed.out)["spec"])


def test_a_value_that_is_read_in_several_places_gets_one_note():
    document = github(reading("github.sha"), {"other": reading("github['SHA']")}, env={"A": expr("github.sha")})

    assert re.fullmatch(r"flow.yml:6: env.A: github.sha is not set.* \(and 2 more like it\)", only_note(document))


def test_a_computed_key_is_noted_for_each_leg_that_lacks_it():
    document = github(SIZES | reading("vars[matrix.size]"))

    assert "pass --var m=VALUE" in only_note(document, variables={"S": "1"})


def test_a_key_is_not_guessed_while_a_part_of_it_is_unset():
    document = github(reading("vars[format('{0}_URL', github.ref_name)]"))

    assert "pass --github ref_name=VALUE" in only_note(document)
    assert "pass --var dev_URL=VALUE" in only_note(document, github={"ref_name": "dev"})


@pytest.mark.parametrize(
    ("document", "way"),
    [
        (github(reading("github.token")), "--secret GITHUB_TOKEN=SECRET/KEY"),
        (github(reading("github.repositry")), "did you mean repository?"),
        (github(reading("github.workspace.path")), "github.workspace is text"),
        (github(reading("vars.LIMITS.cpu")), "read it through fromJSON"),
        (github(reading("vars['a=b']")), "no flag can set that name"),
        (github(reading("github['event.number']")), "write a dot between keys"),
        (run(reading("vars.limits.cpu")), "add it to spec.vars"),
        (run(reading("vars.limits.cpus"), vars={"limits": {"cpu": 1}}), "did you mean cpu?"),
    ],
)
def test_where_the_usual_flag_is_no_help_the_note_says_what_is(document, way):
    assert way in only_note(document)


def test_a_flag_replaces_a_value_that_the_file_spells_in_another_case():
    document = run(reading("format('{0}{1}', vars.TIER, github.Event.a)"), vars={"TIER": "x"}, github={"Event": {}})

    assert seen(spec_of(document, variables={"tier": "1"}, github={"event.A": "2"})) == "12"


def test_an_input_of_the_event_counts_as_set_by_either_flag():
    job = reading("github.event.inputs.tag")

    assert "inputs.tag does not exist" in only_note(github(job))
    assert notes(github(job), github={"event.inputs.tag": "v1"}) == []
    assert notes(github(job, inputs={"tag": {}}), inputs={"tag": "v1"}) == []


@pytest.mark.parametrize(
    ("build", "slip", "right", "note"),
    [
        (lambda job: github(SIZES | job), "matrix.sise", "matrix.SIZE", "has no key sise; did you mean size?"),
        (lambda job: github(SIZES | job), "matrix['os']", "matrix.disk", "has no key os; it has size, disk"),
        (
            lambda job: github(SIZES | job),
            "matrix.disk.gib",
            "matrix.disk.gb",
            "matrix.disk has no gib; did you mean gb",
        ),
        (lambda job: run(SIZES | job), "strategy.job_total", "strategy.job-total", "did you mean job-total?"),
        (lambda job: h2o({"matrix": {"rate": [1]}} | job), ".matrix.rat", ".matrix.rate", "did you mean rate?"),
        (github, "matrix.size", "toJSON(matrix)", "the job has no matrix"),
        (lambda job: github(job, inputs={"epochs": {}}), "inputs.epoch", "inputs.Epochs", "did you mean epochs?"),
        (lambda job: h2o(job, inputs={"epochs": {}}), ".inputs.seed", ".inputs.epochs", "inputs; it has epochs"),
        (lambda job: run(job, inputs={"epochs": 1}), "inputs.seed", "inputs.epochs", "pass -i seed=VALUE"),
        (lambda job: run(job, inputs={"zones": [1, 2]}), "inputs.zones[2]", "inputs.zones[1]", "the last index is 1"),
        (lambda job: h2o(job, env={"BUCKET": "b"}), ".env.BUKET", ".env.bucket", "did you mean BUCKET?"),
        (github, "env.HOME", "env.CI", "or write $HOME in a script"),
        (
            lambda job: github(AFTER_BUILD | job, BUILD),
            "needs.build.outputs.digets",
            "needs.Build.outputs.digest",
            "the job build declares no output digets; did you mean digest?",
        ),
        (lambda job: run(AFTER_BUILD | job, BUILD), "needs.build.reslt", "needs.build.result", "did you mean result?"),
        (
            lambda job: run(AFTER_BUILD | job, BUILD),
            "join(needs.*.outputs.tag)",
            "join(needs.*.outputs.digest)",
            "no needed job declares an output tag",
        ),
        (
            lambda job: run(AFTER_BUILD | job, BUILD),
            "legs.build[0].outputs.tag",
            "legs.build[0].outputs.digest",
            "declares no output tag; it has digest",
        ),
        (
            lambda job: run(AFTER_BUILD | job, BUILD),
            "join(legs.build.*.matrix.arc)",
            "join(legs.build.*.matrix.arch)",
            "did you mean arch?",
        ),
    ],
)
def test_a_name_that_can_only_be_blank_gets_the_nearest_one(build, slip, right, note):
    assert note in only_note(build(reading(slip)))
    assert notes(build(reading(right))) == []


def test_the_keys_of_a_matrix_from_another_job_count_only_where_they_are_written_out():
    given = expr("fromJSON(needs.build.outputs.digest)")
    job = AFTER_BUILD | reading("matrix.shards")

    assert notes(github(job | {"strategy": {"matrix": given}}, BUILD)) == []
    assert "did you mean shard?" in only_note(github(job | {"strategy": {"matrix": {"shard": given}}}, BUILD))


def test_a_variable_cannot_read_its_neighbor():
    assert "sets A" in only_note(run({"env": {"A": "1", "B": expr("env.A")}}))
    assert notes(run({"env": {"A": "1"}, "steps": [{"run": "true", "env": {"B": expr("env.A")}}]})) == []


def test_an_output_of_an_ignored_call_says_so():
    document = github({"needs": "call"} | reading("needs.call.outputs.tag"), {"call": {"uses": "./other.yml"}})

    assert "as --ignore uses took out the call that gives it" in notes(document, ignored=["uses"])[-1]


@pytest.mark.parametrize(
    "document",
    [
        github(reading("format('{0}{1}{2}{3}', github.workspace, github.workflow, github.run_id, github.job)")),
        github({"if": False} | reading("vars.a || matrix.b")),
        github({"steps": [{"if": False, "run": f"echo {ZONE}"}, {"run": "true"}]}),
        github(reading("'vars.a'")),
        run(reading("inputs.text"), inputs={"text": ZONE}),
        run(reading("join(inputs.hosts.*.name)"), inputs={"hosts": []}),
    ],
)
def test_a_file_that_needs_no_note_gets_none(document):
    assert notes(document) == []


def test_the_runs_among_the_examples_get_no_note():
    files = sorted((Path(__file__).parents[3] / "examples").rglob("*.yaml"))
    runs = [file for file in files if "templates" not in file.parts and "\nkind: WorkflowRun" in file.read_text()]
    told = [note for file in runs for note in draft_runs(file.read_bytes(), file.name, Flags())[1]]

    assert runs
    assert [note for note in told if "kubectl apply creates it" not in note] == []


OLD = {"count": 1, "dry": True, "label": "7", "zones": ["a"], "limits": {"cpu": 1}}


@pytest.mark.parametrize(
    ("name", "text", "stored"),
    [
        ("count", "2.5", {"count": 2.5}),
        ("DRY", "false", {"dry": False}),
        ("label", "[8]", {"label": "[8]"}),
        ("zones", '["b", 2]', {"zones": ["b", 2]}),
        ("limits", '{"gpu": 2}', {"limits": {"gpu": 2}}),
        ("Seed", "3", {"seed": "3"}),
    ],
)
def test_an_input_of_a_run_takes_the_type_of_its_old_value(name, text, stored):
    assert spec_of(run(reading("inputs.seed"), inputs=OLD), inputs={name: text})["inputs"] == OLD | stored


@pytest.mark.parametrize(
    ("name", "text", "error"),
    [
        ("cuont", "2", "-i cuont: the run has no such input; did you mean count?"),
        ("other", "2", "it has count, dry, label, zones, limits"),
        ("count", "many", "must be a number"),
        ("zones", "b", "must be a list in JSON"),
        ("zones", "[NaN]", "must be a list in JSON"),
        ("limits", "[]", "must be an object in JSON"),
    ],
)
def test_an_input_that_a_run_cannot_take_is_refused(name, text, error):
    assert error in refusal(run(inputs=OLD), inputs={name: text})


def test_a_run_that_reads_all_its_inputs_takes_a_new_name_but_not_a_slip():
    document = run(reading("toJSON(inputs)"), inputs=OLD)

    assert spec_of(document, inputs={"other": "2"})["inputs"]["other"] == "2"
    assert "did you mean count?" in refusal(document, inputs={"cuont": "2"})


def test_a_saved_import_follows_another_ref():
    saved = run(
        {"if": "github.ref_name == 'main'"},
        github={"ref": "refs/heads/main", "ref_name": "main", "ref_type": "mine"},
        env={"GITHUB_REF_NAME": "main"},
    )

    spec = spec_of(saved, github={"ref": "refs/tags/v2"})

    assert spec["github"] == {"ref": "refs/tags/v2", "ref_name": "v2", "ref_type": "mine"}
    assert spec["env"] == {"GITHUB_REF_NAME": "v2"}
    assert "github.ref_name is not set" in only_note(saved, github={"ref": "abc"})
    assert spec_of(saved, github={"ref": "refs/tags/v2", "ref_name": "main"})["github"]["ref_name"] == "main"


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("inputs.go", False),
        ("github.job == 'work' && inputs.go == true", False),
        ("inputs.go == 'true'", "false"),
        ("'false' != inputs.go", "false"),
    ],
)
def test_false_keeps_a_gate_shut_though_the_input_is_not_listed(condition, value):
    assert spec_of(run({"if": condition}), inputs={"go": "false"})["inputs"] == {"go": value}


def test_a_long_number_keeps_its_digits():
    assert spec_of(run(inputs={"id": 1}), inputs={"id": str(2**53 + 1)})["inputs"] == {"id": 2**53 + 1}


@pytest.mark.parametrize("source", ["matrix.sise", "vars.A || vars.A", "env.GITHUB_SHA", "env.MADE_EARLIER"])
def test_a_blank_argument_gets_only_the_note_on_its_name(source):
    note = only_note(github(SIZES | {"steps": [{"run": f"ls {expr(source)}"}]}))
    assert "blank" in note
    assert "write $" not in note


def test_nobody_is_told_to_eval_the_text_of_an_event():
    workflow = github({"env": {"T": expr("github.event.issue.title")}, "steps": [{"run": f'echo "{expr("env.T")}"'}]})

    assert only_note(workflow, github={"event.issue.title": "`id`"}).endswith("so leave it as it is")
