import sys

import pytest

from onelane.plan.script import EXIT_CODE_KEY, ScriptError, Value, build_command


def test_a_step_stops_at_its_first_failure_and_exits_with_that_code(image):
    done = image.run("echo a; (exit 7); echo b")

    assert (done.returncode, done.stdout, done.stderr) == (7, "a\n", "")


def test_a_script_has_no_arguments_and_may_be_empty(image):
    assert image.run("echo $#").stdout == "0\n"
    assert image.run("").returncode == 0


def test_bash_fails_when_any_part_of_a_pipeline_does(bash_image):
    assert bash_image.run("false | true").returncode == 0
    assert bash_image.run("false | true", shell="bash").returncode == 1


def test_continue_on_error_records_the_code_on_a_line_of_its_own(image):
    done = image.run('printf a=b >> "$GITHUB_OUTPUT"; exit 3', continue_on_error=True)

    assert done.returncode == 0
    assert image.output.read_text() == f"a=b\n{EXIT_CODE_KEY}=3\n"


def test_continue_on_error_records_nothing_after_success(image):
    assert image.run("true", continue_on_error=True).returncode == 0
    assert image.output.read_text() == ""


def test_python_runs_from_a_file_that_is_removed_afterwards(image):
    done = image.run("print('§', __file__[-3:]); raise SystemExit(4)", "v1.2", shell=sys.executable)

    assert (done.returncode, done.stdout) == (4, "v1.2 .py\n")
    assert not list(image.workspace.iterdir())


def test_a_custom_shell_gets_the_file_in_place_of_its_placeholder(image):
    assert image.run("100% \\n $x", shell="cat -- {0}").stdout == "100% \\n $x\n"
    assert image.run("echo §", "a", shell="sh -c '. \"{0}\"'").stdout == "a\n"


def test_a_step_fails_when_its_file_cannot_be_written(image):
    image.environment["ONELANE_WORKSPACE"] += "/missing"

    assert image.run("a", shell="cat {0}").returncode != 0


def test_a_shell_that_is_not_installed_fails_the_step(image):
    assert image.run("a", shell="no-such-shell").returncode == 127


def test_powershell_is_told_to_stop_at_a_failure():
    argv = build_command(["Get-Date"], shell="pwsh", continue_on_error=False).argv

    assert argv[-1].startswith("$ErrorActionPreference = 'stop'\nGet-Date\n")
    assert ".ps1" in argv[2]


@pytest.mark.parametrize("shell", ["/bin/bash", "bash -l {0}", "bash --norc -eo pipefail {0}", "/usr/bin/env sh {0}"])
def test_a_custom_posix_shell_takes_any_value(bash_image, shell):
    bash_image.environment["HOME"] = str(bash_image.workspace)

    assert bash_image.run("echo §", "it's $(id)", shell=shell).stdout.endswith("it's $(id)\n")


@pytest.mark.parametrize("shell", ["python", "pwsh", "node", "zsh", "perl {0}", "bash -c 'python {0}'", "sh go.sh {0}"])
@pytest.mark.parametrize("text", ["it's", "a b", None])
def test_any_other_shell_refuses_a_value_that_is_not_harmless(shell, text):
    with pytest.raises(ScriptError, match=r"other than sh or bash.*env"):
        build_command(["print('", Value(text), "')"], shell=shell, continue_on_error=False)


@pytest.mark.parametrize("shell", ["bash -e", "{0}", "''", "sh '{0}", "sh\0", "s" * 5000], ids=range(6))
def test_a_malformed_shell_is_refused(shell):
    with pytest.raises(ScriptError, match=r"must be one|cannot be read"):
        build_command(["true"], shell=shell, continue_on_error=False)


@pytest.mark.parametrize("shell", [None, "sh {0}"])
def test_a_step_that_has_left_its_marker_does_not_run_again(image, tmp_path, shell):
    (image.workspace / "sub").mkdir()
    options = {"shell": shell, "continue_on_error": True, "folder": "sub", "marker": str(tmp_path / "started")}

    first, second = (image.run("echo ran in ${PWD##*/}", **options) for _ in range(2))

    assert (first.returncode, first.stdout) == (0, "ran in sub\n")
    assert (second.returncode, second.stdout) == (125, "")
    assert "does not run twice" in second.stderr
