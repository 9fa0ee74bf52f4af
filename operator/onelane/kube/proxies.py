"""Chooses the proxy for a server as kubectl does. Python's libraries each read NO_PROXY in another way."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from yarl import URL

from onelane.kube.kubeconfig import KubeconfigError

_SCHEMES = ("http", "https", "socks5", "socks5h")


def proxy_for(server: URL, proxy_url: str | None, environment: Mapping[str, str]) -> URL | None:
    """A kubeconfig's proxy-url always counts. The environment's never does for this machine."""
    if proxy_url:
        return _parse(proxy_url, "proxy-url")
    variable = f"{server.scheme.upper()}_PROXY"
    proxy, exempt = (environment.get(name) or environment.get(name.lower(), "") for name in (variable, "NO_PROXY"))
    if not proxy or server.host == "localhost":
        return None
    if any(_covers(entry.strip(), server) for entry in f"127.0.0.0/8,::1,{exempt.lower()}".split(",")):
        return None
    return _parse(proxy if "://" in proxy else f"http://{proxy}", variable)


def _parse(text: str, setting: str) -> URL:
    with suppress(ValueError):
        if (url := URL(text)).scheme in _SCHEMES and url.host:
            return url
    # The text is not quoted, as it may hold a password.
    raise KubeconfigError(f"{setting} must be a URL that starts with http://, https:// or socks5://")


def _covers(entry: str, server: URL) -> bool:
    if entry == "*":
        return True
    host = server.raw_host or ""
    pattern = entry.removesuffix(f":{server.port}") if entry.count(":") == 1 or "]:" in entry else entry
    if address := _address(host):
        with suppress(ValueError):
            return address in ip_network(pattern.strip("[]"), strict=False)
        return False
    # With a leading dot or star, a domain stands for its subdomains alone.
    if pattern.startswith((".", "*.")):
        return host.endswith(pattern.removeprefix("*"))
    return bool(pattern) and f".{host}".endswith(f".{pattern}")


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
