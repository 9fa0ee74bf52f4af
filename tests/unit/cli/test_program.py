"""What all commands have in common."""

import contextlib
import os
import pty
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from onelane.cli import terminal
from onelane.cli.app import COMMANDS

PROGRAMS = Path(sys.executable).parent
EXAMPLE = Path(__file__).parents[3] / "examples/workflows/ship.yml"
MARKUP = (
    'name: "[red]x\\e[2J"\non: push\nconcurrency: {group: "${{ github.workflow }}", cancel-in-progress: true}\njobs: {}'
)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(onelane, command):
    result = onelane(command, "--help")
    assert result.code == 0
    assert f"\n    onelane {command} " in result.out.partition("Example")[2]


@pytest.mark.parametrize("args", [["--help"], ["lint", EXAMPLE], ["submit", EXAMPLE, "--dry-run"]], ids=lambda a: a[0])
def test_offline_commands_load_neither_kopf_nor_the_client(args):
    argv = [sys.executable, "-X", "importtime", PROGRAMS / "onelane", *args]
    imports = subprocess.run(argv, capture_output=True, text=True, check=True).stderr

    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"kopf", "kubernetes", "aiohttp"}


@pytest.mark.parametrize("args", [["why"], ["wy", "run"], ["timeline", "-o", "xml"]], ids=" ".join)
def test_a_usage_error_exits_2(onelane, args):
    result = onelane(*args)
    assert (result.code, result.out) == (2, "")
    assert "--help" in result.err or "-h" in result.err


def test_a_misspelled_command_gets_the_nearest(onelane):
    assert "Did you mean 'timeline'" in onelane("timelime").err


def test_flags_may_stand_before_the_command(onelane):
    assert "  namespace: ci\n" in onelane("-n", "ci", "submit", EXAMPLE, "--dry-run").out


@pytest.mark.parametrize("kubeconfig", [None, "not: [yaml", "a: list"])
def test_a_kubeconfig_that_cannot_be_used_gets_one_line(onelane, write, kubeconfig):
    if kubeconfig:
        write("no-kubeconfig", kubeconfig)
    result = onelane("timeline")
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert result.err.startswith("error: cannot use the kubeconfig")


@pytest.mark.parametrize("args", [["why", "run"], ["lock", "db", "--", "touch", "started"]], ids=lambda a: a[0])
def test_an_unreachable_cluster_gets_one_line(onelane, write, args):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        server = f"https://127.0.0.1:{not_listening.getsockname()[1]}"
        config = f"""
            clusters: [{{name: c, cluster: {{server: "{server}"}}}}]
            users: [{{name: u, user: {{token: t}}}}]
            contexts: [{{name: down, context: {{cluster: c, user: u}}}}]
            current-context: another
        """
        result = onelane("--kubeconfig", write("config", config), "--context", "down", *args)

    assert (result.code, result.err.count("\n")) == (2, 1)
    assert result.err.startswith(f"error: cannot reach the cluster at {server}")
    assert not Path("started").exists()


def on_a_terminal(*args, **variables):
    ours, theirs = pty.openpty()
    env = {"TERM": "xterm", "LANG": "C.UTF-8", **variables}
    with subprocess.Popen([PROGRAMS / "onelane", *args], stdout=theirs, env=env):
        os.close(theirs)
        shown = b""
        # Linux ends a terminal's output with an error.
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_only_a_terminal_gets_color_and_a_name_stays_text(onelane, write):
    piped = onelane("lint", write("[bold]\x1b[5m.yml", MARKUP)).out
    assert piped.startswith(r"[bold]\x1b[5m.yml:3: cancels-other-branches: The group '[red]x\x1b[2J'")
    assert "\x1b" not in piped

    colored = on_a_terminal("lint", ".")
    assert "\x1b[31mcancels-other-branches" in colored
    assert "\x1b[2J" not in colored
    assert "\x1b[5m" not in colored
    assert on_a_terminal("lint", ".", NO_COLOR="1").splitlines() == piped.splitlines()


def test_a_log_line_keeps_only_its_tabs_and_colors():
    line = "\x1b[32mok\t\x1b]0;title\x07\x1b[2J\x9b é"

    assert terminal.log_text(line, colored=False) == "ok\t" + r"\x1b]0;title\x07\x1b[2J\x9b é"
    assert terminal.log_text(line, colored=True) == f"\x1b[32m{terminal.log_text(line, colored=False)}\x1b[0m"


def test_a_shell_gets_completions(onelane, monkeypatch):
    monkeypatch.setenv("_ONELANE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_CWORD", "2")

    monkeypatch.setenv("COMP_WORDS", "onelane cancel --ab")
    assert onelane().out == "--abandon\n"
    monkeypatch.setenv("COMP_WORDS", "onelane cancel with-no-cluster")
    result = onelane()
    assert (result.code, result.out.strip(), result.err) == (0, "", "")
