"""How a kubeconfig's cluster is reached and trusted."""

import socket
import ssl

import pytest

from tests.integration.logins.certificates import encoded
from tests.integration.logins.clients import client, kubectl, refusal
from tests.integration.logins.servers import Canned, Echo, Tunnel

MINE = {"authorization": "Bearer mine"}
NO_AUTHORITY = {"certificate-authority": None}


@pytest.fixture
def strict_python(monkeypatch):
    """The checks that Python makes by default since 3.13."""
    create = ssl.create_default_context

    def create_strict(*args, **options):
        context = create(*args, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", create_strict)


@pytest.mark.usefixtures("strict_python")
@pytest.mark.parametrize("authority", ["intermediate", "old-root"])
def test_an_authority_may_be_an_intermediate_or_lack_key_identifiers(configure, ask, serve, certificates, authority):
    server = serve(Echo(certificates, f"below-{authority}"))
    data = {"certificate-authority-data": encoded(certificates.file(authority))}
    configure(cluster={"server": server.url} | NO_AUTHORITY | data)
    assert ask() == MINE


@pytest.mark.parametrize(
    ("shown", "trusted"), [("server", "old-root"), ("server", "intermediate"), ("renamed", "root"), ("server", None)]
)
def test_a_wrong_authority_or_name_still_fails(configure, ask, serve, certificates, shown, trusted):
    server = serve(Echo(certificates, shown))
    configure(cluster={"server": server.url, "certificate-authority": trusted and certificates.file(trusted)})
    assert "verify" in refusal(ask)
    assert not server.seen


def test_a_bundle_of_authorities_may_have_remarks(configure, ask, certificates, tmp_path):
    parts = [
        certificates.file("old-root").read_bytes(),
        "# Tanúsítvány".encode(),
        certificates.file("root").read_bytes(),
    ]
    (tmp_path / "bundle").write_bytes(b"\n".join(parts))
    configure(cluster={"certificate-authority": "bundle"})
    assert ask() == MINE


def test_verification_can_be_turned_off(configure, ask):
    configure(cluster={"insecure-skip-tls-verify": True} | NO_AUTHORITY)
    assert ask() == MINE


@pytest.mark.parametrize("is_proxied", [False, True])
def test_tls_server_name(configure, ask, serve, certificates, is_proxied):
    server = serve(Echo(certificates, "renamed"))
    proxy = f"http://127.0.0.1:{serve(Tunnel(server.port)).port}" if is_proxied else None
    configure(cluster={"server": server.url, "tls-server-name": "inner.invalid", "proxy-url": proxy})
    assert ask() == MINE


def test_disable_compression(configure, ask):
    configure(cluster={"disable-compression": True})
    assert ask() == MINE | {"uncompressed": True}


@pytest.mark.parametrize("scheme", ["socks5", "http"])
@pytest.mark.parametrize("setting", ["proxy-url", "HTTPS_PROXY"])
def test_a_proxy_gets_its_password_and_the_servers_name(configure, ask, serve, echo, monkeypatch, scheme, setting):
    tunnel = serve(Tunnel(echo.port))
    proxy = f"{scheme}://me:p%40ss@127.0.0.1:{tunnel.port}"
    monkeypatch.setenv("HTTPS_PROXY", proxy)
    # The kubeconfig's own proxy knows no exceptions.
    monkeypatch.setenv("NO_PROXY", "*" if setting == "proxy-url" else "*.api.cluster.invalid,ster.invalid")
    configure(cluster={"server": "https://api.cluster.invalid", "proxy-url": proxy if setting == "proxy-url" else None})

    assert ask() == MINE
    assert (tunnel.asked_for, tunnel.logins) == (["api.cluster.invalid:443"], ["me:p@ss"])


@pytest.mark.parametrize(
    ("no_proxy", "is_direct"), [("a.invalid, *", True), ("0.0.0.0/8", True), ("0.0.0.0:1", False), ("*.0.0", False)]
)
def test_no_proxy(configure, ask, serve, echo, monkeypatch, no_proxy, is_direct):
    tunnel = serve(Tunnel(echo.port))
    monkeypatch.setenv("HTTPS_PROXY", f"127.0.0.1:{tunnel.port}")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    # This address leads to the echo server too, but is not exempt as the loopback address is.
    configure(cluster={"server": f"https://0.0.0.0:{echo.port}"})

    assert ask() == MINE
    assert len(tunnel.asked_for) == (0 if is_direct else 1)


@pytest.mark.parametrize("scheme", ["socks5", "http"])
def test_a_proxy_that_is_down_is_a_connection_error(configure, ask, scheme):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        port = not_listening.getsockname()[1]
        configure(cluster={"proxy-url": f"{scheme}://me:hush@127.0.0.1:{port}"})
        cause = refusal(ask)
    assert "connect" in cause.lower()
    assert "hush" not in cause


@pytest.mark.parametrize("greeting", [b"HTTP/1.1 407 Who are you\r\n\r\n", b"SSH-2.0\r\n\r\n"])
def test_a_proxy_that_refuses_is_blamed_without_its_password(configure, serve, greeting):
    configure(cluster={"proxy-url": f"http://me:hush@127.0.0.1:{serve(Canned(greeting)).port}"})
    cause = refusal(client)
    assert "the proxy failed" in cause
    assert "hush" not in cause


def test_a_redirect_to_another_server_gets_no_token(configure, serve, echo):
    redirect = f"HTTP/1.0 307 Moved\r\nLocation: {echo.url}/echo\r\nContent-Length: 0\r\n\r\n".encode()
    first = Canned(redirect)
    first.tls = echo.tls
    configure(cluster={"server": f"https://127.0.0.1:{serve(first).port}"})
    assert client() == {}


@pytest.mark.parametrize(
    ("cluster", "named"),
    [
        ({"insecure-skip-tls-verify": True}, "certificate-authority and insecure-skip-tls-verify"),
        ({"certificate-authority-data": "YQ=="}, "certificate-authority and certificate-authority-data"),
        ({"certificate-authority": "missing"}, "certificate-authority: cannot read"),
        ({"certificate-authority": "config"}, "certificate-authority holds no certificate"),
        ({"proxy-url": "socks4://127.0.0.1"}, "proxy-url must be a URL"),
    ],
    ids=str,
)
def test_what_kubectl_refuses_is_refused_by_name(configure, ask, cluster, named):
    configure(cluster=cluster)
    assert named in refusal(ask) or ask is kubectl


def test_what_only_kubectl_can_do_is_refused_by_name(configure, echo):
    configure(cluster={"server": f"127.0.0.1:{echo.port}"})
    assert "server: must start with https://" in refusal(client)
    configure(cluster={"tls-server-name": "inner.invalid", "proxy-url": f"socks5://127.0.0.1:{echo.port}"})
    assert "tls-server-name is not supported through a socks5 proxy" in refusal(client)
