"""Building the operator's image from the Dockerfile: with Docker where an engine answers, otherwise with buildah."""

import hashlib
import os
import resource
import tempfile
from pathlib import Path

from . import base_image, machine, tools
from .commands import run
from .errors import ClusterUnavailable
from .once import make_once

# The Dockerfile, and what .dockerignore lets it see.
SOURCES = ("Dockerfile", ".dockerignore", "constraints.txt", "pyproject.toml", "README.md", "operator/**/*")


def build(name="onelane:dev"):
    """Returns the image's name and a docker-archive of it, for `Cluster.load_image`."""
    folder = tools.TOOLS / "image"
    tar = folder / "onelane.tar"
    if machine.docker_answers():
        image_id = run("docker", "build", "--quiet", "--tag", name, tools.CHECKOUT).stdout
        make_once(folder, f"{name} {image_id}", lambda _: run("docker", "save", "--output", tar, name))
    elif lack := machine.lack_for_native_node():
        raise ClusterUnavailable(f"no image can be built here: no Docker engine answers, and without one {lack}")
    else:
        make_once(folder, f"{name} {_digest_of_sources()}", lambda _: _build_with_buildah(name, tar))
    return name, tar


def _digest_of_sources():
    digest = hashlib.sha256()
    for path in sorted(path for pattern in SOURCES for path in tools.CHECKOUT.glob(pattern)):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(bytes(path) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _build_with_buildah(name, tar):
    program = tools.path("buildah")
    policy = f"--signature-policy={program.parents[1]}/etc/containers/policy.json"
    root, wheels = base_image.root(), base_image.wheels()
    with tempfile.TemporaryDirectory(dir=tar.parent) as scratch:
        storage = ["--storage-driver=vfs", f"--root={scratch}/root", f"--runroot={scratch}/run"]
        # buildah wants its network helper at hand, though this build makes no network.
        config = Path(scratch, "containers.conf")
        config.write_text(
            f'engine.helper_binaries_dir = ["{tools.path("netavark").parent}"]\n'
            f'network.network_config_dir = "{scratch}/networks"\n'
        )
        env = os.environ | {"TMPDIR": scratch, "CONTAINERS_CONF": str(config)}

        def buildah(*args):
            return run(program, *storage, *args, env=env).stdout.strip()

        base = buildah("from", policy, "scratch")
        buildah("add", base, root, "/")
        buildah("config", f"--env=PATH={os.defpath}", "--env=PIP_NO_INDEX=1", "--env=PIP_FIND_LINKS=/wheels", base)
        buildah("commit", policy, "--rm", base, "localhost/base")
        buildah(
            *("build", policy, "--isolation=chroot", "--pull=never", f"--volume={wheels}:/wheels:ro"),
            *_present_limits(),
            *("--build-arg=BASE=localhost/base", f"--tag=docker-archive:{tar}:{name}", tools.CHECKOUT),
        )


def _present_limits():
    """Left to itself buildah raises them, which not every root may do."""
    for name, limit in (("nproc", resource.RLIMIT_NPROC), ("nofile", resource.RLIMIT_NOFILE)):
        yield "--ulimit={}={}:{}".format(name, *resource.getrlimit(limit))
