import pytest
from yarl import URL

from onelane.kube.kubeconfig import KubeconfigError
from onelane.kube.proxies import proxy_for

PROXY = "http://proxy.invalid:3128"


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_direct"),
    [
        ("", "api.corp.example", False),
        ("*", "api.corp.example", True),
        ("other.example, *", "192.0.2.1", True),
        ("*.corp.example", "api.corp.example", True),
        ("*.corp.example", "corp.example", False),
        (".CORP.example", "a.b.corp.example", True),
        (".corp.example", "corp.example", False),
        ("corp.example", "corp.example", True),
        ("corp.example", "api.corp.example", True),
        ("corp.example", "megacorp.example", False),
        ("*.corp.example:6443", "api.corp.example:6443", True),
        ("corp.example:443", "corp.example", True),
        ("corp.example:443", "corp.example:6443", False),
        ("192.0.2.0/24", "192.0.2.1", True),
        ("192.0.2.0/24", "198.51.100.1", False),
        ("192.0.2.1:6443", "192.0.2.1:6443", True),
        ("2.1", "192.0.2.1", False),
        ("2001:db8::/32", "[2001:db8::1]", True),
        ("2001:db8::443", "[2001:db8::443]", True),
        ("[2001:db8::1]:6443", "[2001:db8::1]:6443", True),
        ("[2001:db8::1]:6443", "[2001:db8::1]", False),
        *(("", local, True) for local in ("localhost", "127.0.0.2", "[::1]")),
    ],
)
def test_no_proxy(no_proxy, host, is_direct):
    proxy = proxy_for(URL(f"https://{host}"), None, {"HTTPS_PROXY": PROXY, "no_proxy": no_proxy})
    assert proxy == (None if is_direct else URL(PROXY))


def test_only_the_variable_for_the_servers_scheme_counts():
    server = URL("https://api.example")
    assert proxy_for(server, None, {"HTTP_PROXY": PROXY, "ALL_PROXY": PROXY}) is None
    assert proxy_for(server, None, {"https_proxy": "proxy.invalid:3128"}) == URL(PROXY)


def test_a_proxy_that_cannot_be_used_is_named_without_its_password():
    with pytest.raises(KubeconfigError, match="HTTPS_PROXY must be a URL") as refusal:
        proxy_for(URL("https://api.example"), None, {"HTTPS_PROXY": "socks4://me:hush@proxy.invalid"})
    assert "hush" not in str(refusal.value)
