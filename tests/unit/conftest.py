from textwrap import dedent

import pytest

from tests.unit.cli.program import in_process


@pytest.fixture
def onelane(monkeypatch, capsys, tmp_path):
    """The program, in an empty folder and with no cluster to reach."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "no-kubeconfig"))
    return in_process(monkeypatch, capsys)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return name

    return write
