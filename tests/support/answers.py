"""Reads an answer of `why`, and runs its command as it is printed."""

import re
import subprocess


class Answer:
    def __init__(self, result):
        assert (result.code, result.err) == (0, "")
        self.text, self.lines = result.out, result.out.splitlines()
        self.headline, self.advice = self.lines[0], self.lines[-1]

    @property
    def command(self):
        return re.search(r": (kubectl .*)$", self.advice)[1]

    def says(self, pattern):
        """In the pattern, TIME stands for a duration."""
        return re.search(pattern.replace("TIME", r"(?:\d+[hms])+"), self.text)


def paste(space, command, **env):
    """What it prints, from a shell."""
    done = subprocess.run(
        ["sh", "-c", command], env=space.cluster.env | env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
