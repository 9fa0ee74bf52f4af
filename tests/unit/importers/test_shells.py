"""The notes on scripts that need bash, and on values that stay text."""

import shutil
import subprocess

import pytest

from onelane.plan.script import Value, build_command
from tests.unit.importers.script_notes import draft, notes

NEEDS_BASH = "list=(a b)"


@pytest.mark.parametrize("dialect", ["github", "h2o", "run"])
def test_scripts_that_need_bash_get_one_note_until_the_flag_is_passed(dialect):
    (note,) = notes("true", NEEDS_BASH, "cat <<<x", dialect=dialect)
    assert "steps[1].run: the script needs bash for list=(" in note
    assert ("pass --shell bash" in note, "pipefail" in note, "(and 1 more" in note) == (True, dialect == "github", True)
    assert notes("true", NEEDS_BASH, dialect=dialect, shell="bash") == []


def test_the_flag_leaves_a_chosen_shell_alone():
    steps = draft("true", {"run": "pass", "shell": "python"}, shell="bash").spec["jobs"]["work"]["steps"]
    assert [step["shell"] for step in steps] == ["bash", "python"]


@pytest.mark.parametrize(
    ("step", "job"),
    [
        ({"run": NEEDS_BASH, "shell": "sh"}, {}),
        ({"run": "x = [[1]]", "shell": "python"}, {}),
        ({"run": NEEDS_BASH, "if": False}, {}),
        ({"run": NEEDS_BASH, "if": "${{ false }}"}, {}),
        (NEEDS_BASH, {"if": False}),
        ("UID=$(id -u); echo $UID", {}),
        (NEEDS_BASH, {"defaults": {"run": {"shell": "bash"}}}),
        (r"echo 'a\nb'", {"container": "alpine"}),
    ],
)
def test_no_note_where_github_would_run_the_same_shell(step, job):
    assert notes(step, job=job) == []


def test_an_escape_in_echo_matters_only_to_an_author_who_expects_bash():
    assert "needs bash for echo with \\n" in notes('echo "a\\nb"')[0]
    assert notes('echo "a\\nb"', dialect="run") == []


def test_a_script_for_windows_is_not_taken_for_bash():
    def shell_notes(**flags):
        return [n for n in notes("$a = $b[0]", job={"runs-on": "windows-2022"}, **flags) if "--shell" in n]

    assert "pass --shell pwsh" in shell_notes()[0]
    assert shell_notes(shell="pwsh") == []


SPLIT, LEFT_OUT, SCRIPT = "split it into words", "leave it out", "read it as script"
# The value stands at each @. `show` prints its arguments.
PASTED = [
    ("show @", "--fast --quiet", SPLIT),
    ("show @", "--fast", None),
    ('show "@"', "--fast --quiet", None),
    ("show '@'", "$HOME and *", None),
    ("show --with=@", "a b", SPLIT),
    ("show @", "*.txt", SPLIT),
    ("show @", "https://example.com/?page=2", None),
    ("for x in @; do show $x.; done", "a b", SPLIT),
    ("show @ last", "", LEFT_OUT),
    ("@ show it", "", LEFT_OUT),
    ('show "@" --with=@', "", None),
    ("@", "show a && show b", SCRIPT),
    ("@ it", "show", None),
    ("@ show it", "MODE=fast", SCRIPT),
    ("show @", "--title 'a b'", SCRIPT),
    ('show "@"', "$HOME/bin", SCRIPT),
    ('show "@"', "it's 5$", None),
    ("show @", "~/bin", SCRIPT),
    ("show HEAD@", "~1", None),
    ("show @", "#7", SCRIPT),
    ("show issue@", "#7", None),
    ('a=@; show "$a"', "*.txt", None),
    ('show "${unset:-@}"', "a b", None),
    ("show it # @", "a; b", None),
]


def leg_notes(script, *values, dialect="github"):
    matrix = {"matrix": {"v": list(values)}}
    job = {"strategy": matrix} if dialect != "h2o" else matrix
    return notes(script.replace("@", "${{ matrix.v }}"), job=job, dialect=dialect)


@pytest.mark.parametrize(("script", "value", "harm"), PASTED)
def test_a_value_that_github_would_not_keep_as_text(script, value, harm):
    found = leg_notes(script, value)
    assert len(found) == bool(harm)
    assert all(f"which is {value!r}, stays one word of text, where GitHub would {harm};" in note for note in found)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(("script", "value", "harm"), PASTED)
def test_bash_bears_out_each_note_and_its_remedy(script, value, harm, tmp_path):
    def output(text, **env):
        command = [shutil.which("bash"), "-c", f"show() {{ printf '<%s>' \"$@\"; }}; {text}"]
        return subprocess.run(command, cwd=tmp_path, env={"HOME": "/h", **env}, capture_output=True, check=False).stdout

    (tmp_path / "a.txt").touch()
    parts = [part for text in script.split("@") for part in (Value(value), text)][1:]
    command = build_command(parts, shell="bash", continue_on_error=False)
    on_github = output(script.replace("@", value))
    assert (output(command.argv[-1], **dict.fromkeys(command.variables, value)) != on_github) == bool(harm)
    if harm:
        mended = script.replace("@", "$NAME")
        mended = 'eval "{}"'.format(mended.replace('"', '\\"')) if "eval" in leg_notes(script, value)[0] else mended
        assert output(mended, NAME=value) == on_github


def test_legs_share_a_note_that_names_the_dialect():
    (note,) = leg_notes("show @", "a", "b c", "", dialect="h2o")
    assert "'b c', stays one word of text, where H2O would split" in note
    assert leg_notes("show @", "b c", dialect="run") == []


def test_only_legs_that_run_the_step_count():
    def found(condition):
        return notes({"run": "show ${{ matrix.v }}", "if": condition}, job={"strategy": {"matrix": {"v": ["a", ""]}}})

    assert (len(found("matrix.v")), len(found("!matrix.v"))) == (0, 1)


@pytest.mark.parametrize(
    ("script", "count"), [("@", 1), ("for x in @; do :; done", 1), ("@ --version", 0), ("login @", 0)]
)
def test_an_unknown_value_is_judged_by_its_place(script, count):
    assert len(notes(script.replace("@", "${{ secrets.S }}"), secrets={"S": "a/b"})) == count


def test_an_unset_value_gets_only_the_note_with_its_flag():
    (note,) = notes("show ${{ vars.FLAGS }}")
    assert "--var FLAGS=VALUE" in note
    assert SPLIT in notes("show ${{ vars.FLAGS }}", variables={"FLAGS": "a b"})[0]
