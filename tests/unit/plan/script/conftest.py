import os
import re
import shutil
import subprocess

import pytest

from hack.cluster import ClusterUnavailable, tools
from onelane.plan.script import Value, build_command


class Image:
    """Stands in for a container image whose `sh` is one particular shell."""

    def __init__(self, name, folder):
        self.name = name
        self.workspace = folder / "workspace"
        self.output = folder / "output"
        self.environment = {
            "PATH": f"{folder}:{os.environ['PATH']}",
            "LC_ALL": "C.UTF-8",
            "ONELANE_WORKSPACE": str(self.workspace),
            "GITHUB_OUTPUT": str(self.output),
        }
        self.workspace.mkdir()
        self.output.touch()

    def process(self, script, *values, shell=None, continue_on_error=False, **options):
        """Popen's arguments for a script in which each § stands for the next value."""
        unused = iter(values)
        parts = [Value(next(unused)) if part == "§" else part for part in re.split("(§)", script)]
        command = build_command(parts, shell=shell, continue_on_error=continue_on_error, **options)
        variables = {name: parts[index].text for name, index in command.variables.items()}
        return {"args": command.argv, "env": self.environment | variables, "cwd": self.workspace}

    def run(self, script, *values, **options):
        done = subprocess.run(**self.process(script, *values, **options), capture_output=True, timeout=60)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
        return done


def image_with(name, folder):
    try:
        program = tools.path(name) if name == "busybox" else shutil.which(name)
    except ClusterUnavailable as lack:
        pytest.skip(str(lack))
    if not program:
        pytest.skip(f"{name} is not installed")
    (folder / "sh").symlink_to(program)
    return Image(name, folder)


@pytest.fixture(params=["dash", "bash", "busybox"])
def image(request, tmp_path):
    return image_with(request.param, tmp_path)


@pytest.fixture
def bash_image(tmp_path):
    return image_with("bash", tmp_path)
