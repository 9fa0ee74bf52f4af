"""Running a program to its end, with its own words in the error."""

import shlex
import subprocess

from .errors import ClusterError


class CommandFailed(ClusterError, subprocess.CalledProcessError):
    def __init__(self, result):
        subprocess.CalledProcessError.__init__(self, result.returncode, result.args, result.stdout, result.stderr)

    def __str__(self):
        return f"`{shlex.join(self.cmd)}` exited {self.returncode}:\n{self.stdout[-2000:]}{self.stderr[-4000:]}"


def run(*argv, check=True, input="", **options):
    result = subprocess.run(
        [str(word) for word in argv], input=input, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    if check and result.returncode != 0:
        raise CommandFailed(result)
    return result
