"""A few authorities and what they sign."""

import base64
import subprocess

from hack.cluster import tools

_AUTHORITY = ["basicConstraints=critical,CA:true", "keyUsage=critical,keyCertSign"]
_SERVER = ["subjectAltName=IP:127.0.0.1,IP:0.0.0.0,DNS:api.cluster.invalid"]
_NO_KEY_IDENTIFIERS = ["authorityKeyIdentifier=none", "subjectKeyIdentifier=none"]
# Each with its issuer and its extensions.
_CERTIFICATES = {
    "root": (None, _AUTHORITY),
    "server": ("root", _SERVER),
    "renamed": ("root", ["subjectAltName=DNS:inner.invalid"]),
    "alice": ("root", ["extendedKeyUsage=clientAuth"]),
    "bob": ("root", ["extendedKeyUsage=clientAuth"]),
    "intermediate": ("root", _AUTHORITY),
    "below-intermediate": ("intermediate", _SERVER),
    "old-root": (None, _AUTHORITY + _NO_KEY_IDENTIFIERS),
    "below-old-root": ("old-root", _SERVER + _NO_KEY_IDENTIFIERS),
}


class Certificates:
    def __init__(self, folder):
        self._folder = folder
        (folder / "empty.cnf").touch()
        for name, (issuer, extensions) in _CERTIFICATES.items():
            argv = [tools.path("openssl"), "req", "-x509", "-config", folder / "empty.cnf", "-subj", f"/CN={name}"]
            argv += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
            argv += ["-keyout", self.key(name), "-out", self.file(name)]
            argv += ["-CA", self.file(issuer), "-CAkey", self.key(issuer)] if issuer else []
            subprocess.run([*argv, *(f"-addext={each}" for each in extensions)], check=True, capture_output=True)

    def file(self, name):
        return self._folder / f"{name}.crt"

    def key(self, name):
        return self._folder / f"{name}.key"


def encoded(file):
    return base64.b64encode(file.read_bytes()).decode()
