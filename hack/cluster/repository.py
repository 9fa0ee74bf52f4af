import os

from .commands import run


class Repository:
    """A new git repository with the branch `main`."""

    def __init__(self, folder):
        self.folder = folder
        self.url = folder.as_uri()
        folder.mkdir(parents=True)
        self._git("init", "--initial-branch=main")

    def commit(self, files):
        """Writes each file's text, and returns the commit's hash."""
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self._git("add", "--all")
        self._git(
            "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Change"
        )
        return self._git("rev-parse", "HEAD").stdout.strip()

    def _git(self, *args):
        # Without the user's settings (signing, hooks), or the GIT_DIR of a hook that runs the tests.
        return run("git", *args, cwd=self.folder, env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"})
