"""Stand-ins for the Dockerfile's base image and for the package index, so that a build needs no network."""

import sys
import tempfile
import tomllib
from pathlib import Path

from . import tools
from .commands import run
from .once import make_once

PACKAGES = ("python3-venv", "dash")
UNPACK = 'dpkg-deb --fsys-tarfile "$0" | tar --extract --keep-directory-symlink'


def root():
    """A root file system with the distribution's Python and a shell."""

    def unpack(folder):
        # Newer releases keep these as links, and unpack only below /usr.
        for name in ("bin", "sbin", "lib", "lib64"):
            (folder / "usr" / name).mkdir(parents=True)
            (folder / name).symlink_to(f"usr/{name}")
        (folder / "tmp").mkdir()
        (folder / "tmp").chmod(0o1777)
        with tempfile.TemporaryDirectory() as downloads:
            # Told that nothing is installed, apt fetches every dependency.
            options = ["-o", "Dir::State::status=/dev/null", "-o", f"Dir::Cache::Archives={downloads}"]
            fetch = ["install", "--download-only", "--no-install-recommends", "--yes"]
            run("apt-get", *tools.apt_options(), *options, *fetch, *PACKAGES)
            for package in Path(downloads).glob("*.deb"):
                run("sh", "-c", UNPACK, package, cwd=folder)
        # Installing the packages would have done this.
        run("chroot", folder, "python3", "-m", "compileall", "-q", f"/usr/lib/{_python(folder)}")

    return make_once(tools.TOOLS / "base-image", " ".join(PACKAGES), unpack)


def wheels():
    """A folder with the locked wheels that the Dockerfile installs, for the Python of `root`."""
    project = tomllib.loads((tools.CHECKOUT / "pyproject.toml").read_text())
    requirements = [*project["project"]["dependencies"], *project["build-system"]["requires"]]
    constraints = tools.CHECKOUT / "constraints.txt"
    version = _python(root()).removeprefix("python")

    def download(folder):
        options = [f"--dest={folder}", f"--constraint={constraints}", f"--python-version={version}"]
        run(sys.executable, "-m", "pip", "download", "--only-binary=:all:", *options, *requirements)

    return make_once(tools.TOOLS / "wheels", "\n".join([version, *requirements, constraints.read_text()]), download)


def _python(root):
    return (root / "usr/bin/python3").readlink().name
