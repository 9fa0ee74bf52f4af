"""The node's two images, made from a static busybox since no registry is in reach."""

import hashlib
import io
import json
import platform
import tarfile

from .. import tools
from ..base import BUSYBOX
from ..commands import run

PAUSE_IMAGE = "localhost/pause:1"
COMMANDS = {PAUSE_IMAGE: ["sleep", "2147483647"], BUSYBOX: ["sh"]}
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def write_images(path):
    """Writes both as one docker-archive."""
    layer = _layer()
    manifest = []
    with tarfile.open(path, "w") as archive:
        _add(archive, "layer.tar", layer)
        for index, (name, command) in enumerate(COMMANDS.items()):
            config = {
                "os": "linux",
                "architecture": ARCHITECTURES[platform.machine()],
                "config": {"Cmd": command, "Env": ["PATH=/usr/local/bin:/usr/bin:/bin"]},
                "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
            }
            _add(archive, f"{index}.json", json.dumps(config).encode())
            manifest.append({"Config": f"{index}.json", "RepoTags": [name], "Layers": ["layer.tar"]})
        _add(archive, "manifest.json", json.dumps(manifest).encode())
    return path


def _layer():
    busybox = tools.path("busybox")
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as layer:
        for folder in ("bin", "etc", "root", "usr", "usr/bin"):
            _add(layer, folder, type=tarfile.DIRTYPE)
        _add(layer, "tmp", type=tarfile.DIRTYPE, mode=0o1777)
        _add(layer, "etc/passwd", b"root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n", mode=0o644)
        _add(layer, "etc/group", b"root:x:0:\nnobody:x:65534:\n", mode=0o644)
        _add(layer, "bin/busybox", busybox.read_bytes())
        applets = sorted(set(run(busybox, "--list").stdout.split()) - {"busybox"})
        for link in [*(f"bin/{applet}" for applet in applets), "usr/bin/env"]:
            _add(layer, link, type=tarfile.SYMTYPE, linkname="/bin/busybox")
    return content.getvalue()


def _add(archive, name, content=b"", *, type=tarfile.REGTYPE, mode=0o755, linkname=""):
    entry = tarfile.TarInfo(name)
    entry.size, entry.type, entry.mode, entry.linkname = len(content), type, mode, linkname
    archive.addfile(entry, io.BytesIO(content))
