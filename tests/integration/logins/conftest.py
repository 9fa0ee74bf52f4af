import json
import os
from contextlib import ExitStack

import pytest

from tests.integration.logins import clients
from tests.integration.logins.certificates import Certificates
from tests.integration.logins.servers import Echo


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def echo(serve, certificates):
    return serve(Echo(certificates))


@pytest.fixture(params=[clients.kubectl, clients.client, clients.kopf_session], ids=lambda ask: ask.__name__)
def ask(request):
    return request.param


@pytest.fixture
def configure(echo, certificates, tmp_path, monkeypatch):
    """Writes a kubeconfig for the echo server, and points KUBECONFIG at it."""

    def write(user=None, cluster=None):
        cluster = {"server": echo.url, "certificate-authority": certificates.file("root")} | (cluster or {})
        settings = {
            "clusters": [{"name": "echo", "cluster": cluster}],
            "users": [{"name": "me", "user": {"token": "mine"} if user is None else user}],
            "contexts": [{"name": "echo", "context": {"cluster": "echo", "user": "me"}}],
            "current-context": "echo",
        }
        (file := tmp_path / "config").write_text(json.dumps(settings, default=str))
        monkeypatch.setenv("KUBECONFIG", str(file))
        return file

    return write


@pytest.fixture
def split(configure, tmp_path, monkeypatch):
    """The same, but with the user in a second file, in a folder of its own. Returns that file."""

    def write(user):
        first = configure()
        first.write_text(json.dumps(json.loads(first.read_text()) | {"users": None}))
        (second := tmp_path / "users/config").parent.mkdir()
        second.write_text(json.dumps({"users": [{"name": "me", "user": user}]}, default=str))
        monkeypatch.setenv("KUBECONFIG", f"{first}{os.pathsep}{second}")
        return second

    return write
