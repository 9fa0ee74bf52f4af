"""The package, installed outside the checkout as a user would: with its dependencies unpinned, from the index."""

import shutil
import sys

import pytest

from hack.cluster import tools
from hack.cluster.commands import run
from hack.cluster.repository import Repository
from hack.harness.journal import one_after_another
from hack.harness.release import make_venv

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cluster")]


def wheel(folder):
    """Built from the source archive, so that both are tried."""
    run(sys.executable, "-m", "build", "--outdir", folder, tools.CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a copy, so that what is not committed yet is tested too."""
    repository = Repository(folder)
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=tools.CHECKOUT).stdout
    for name in filter(None, names.split("\0")):
        if (tools.CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(tools.CHECKOUT / name, folder / name)
    repository.commit({})
    return f"git+{repository.url}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_operator_does_the_main_job(source, tmp_path, monkeypatch, start_operator, space, journal):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    programs = tmp_path / "venv/bin"
    make_venv(programs.parent, source(tmp_path / "source"))
    assert run(programs / "python", "-c", "import onelane; print(onelane.__file__)").stdout.startswith(str(tmp_path))
    assert "operator" in run(programs / "kubectl-onelane", "--help").stdout

    start_operator(program=programs / "onelane")
    for name in ("first", "second", "third"):
        space.create(name, concurrency="deploy", jobs={"main": journal.job(name, hold=name == "first")})
    space.finished("second")
    journal.release()

    assert space.endings("first", "second", "third") == ["Succeeded", "Superseded", "Succeeded"]
    assert journal.lines == one_after_another("first", "third")
