"""The way to a server: TLS that trusts what kubectl trusts, and a proxy if there is one."""

import re
import socket
import ssl
import tempfile
from asyncio import sslproto
from pathlib import Path

import aiohttp
import aiohttp_socks
from kubernetes.aio.client import Configuration
from kubernetes.aio.client.rest import RESTClientObject
from yarl import URL

from onelane.kube.kubeconfig import KubeconfigError

_SOCKS_PORT = 1080
_SMALL_BUFFER = 16 * 1024
_SOCKS_ERRORS = (aiohttp_socks.ProxyError, aiohttp_socks.ProxyConnectionError, aiohttp_socks.ProxyTimeoutError)


def trusting(authority: bytes | None) -> Configuration:
    """Without an authority, the system's are trusted."""
    configuration = Configuration()
    if authority is not None:
        # OpenSSL takes only ASCII here, and a bundle may have names in any script between its certificates.
        configuration.ca_cert_data = re.sub(rb"[\x80-\xff]", b"", authority).decode() or "empty"
    return configuration


def tls_context(configuration: Configuration, setting: str) -> ssl.SSLContext:
    # Since 3.13, Python demands extensions that the certificates of older clusters lack. The chain is still verified.
    configuration.disable_strict_ssl_verification = True
    try:
        context: ssl.SSLContext = RESTClientObject(configuration).ssl_context
    except ssl.SSLError:
        raise KubeconfigError(f"{setting} holds no certificate in PEM format") from None
    # An intermediate authority is trusted without its root. Python does that by itself only since 3.13.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def present(context: ssl.SSLContext, certificate_and_key: bytes) -> None:
    """Makes each new connection show this client certificate."""
    # Python reads a key only from a file.
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "client.pem")
        file.write_bytes(certificate_and_key)
        try:
            # A pair that fails would spoil the context, so a spare one tries it first.
            for each in (ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), context):
                # Without a password, OpenSSL would ask for one on the terminal.
                each.load_cert_chain(file, password="")
        except ssl.SSLError:
            raise KubeconfigError("client-certificate and client-key are not a pair in unencrypted PEM") from None


def is_socks(proxy: URL | None) -> bool:
    return proxy is not None and proxy.scheme.startswith("socks")


def open_session(
    tls: ssl.SSLContext,
    proxy: URL | None,
    *middlewares: aiohttp.ClientMiddlewareType,
    limit: int = 0,
    lean: bool = False,
) -> aiohttp.ClientSession:
    """`limit` is the most connections at once, or 0 for any number. `lean` ones are slower and take less memory."""
    connector: aiohttp.TCPConnector
    if proxy and is_socks(proxy):
        # The proxy resolves the server's name, which may be known only behind it.
        address = (proxy.host or "", proxy.explicit_port or _SOCKS_PORT)
        connector = aiohttp_socks.ProxyConnector(
            *address, username=proxy.user, password=proxy.password, rdns=True, limit=limit, ssl=tls
        )
        proxy = None
    else:
        connector = aiohttp.TCPConnector(limit=limit, ssl=tls)
    middlewares = (*middlewares, _blame_proxy)
    if not lean:
        return aiohttp.ClientSession(connector=connector, proxy=proxy, middlewares=middlewares)
    # asyncio fills 256 KiB for even an idle TLS connection, and its only setting is for the whole process.
    sslproto.SSLProtocol.max_size = 2 * _SMALL_BUFFER
    return aiohttp.ClientSession(
        connector=connector, proxy=proxy, middlewares=(*middlewares, _read_little_ahead), read_bufsize=_SMALL_BUFFER
    )


async def _read_little_ahead(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """What a slow reader has not taken yet stays with the server. The kernel's buffers count as a pod's memory too."""
    response = await send(request)
    if (way := response.connection and response.connection.transport) and (raw := way.get_extra_info("socket")):
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 * _SMALL_BUFFER)
        # Only a TLS transport has a buffer of its own.
        if set_limit := getattr(way, "set_read_buffer_limits", None):
            set_limit(2 * _SMALL_BUFFER)
    return response


async def _blame_proxy(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Callers try again after a connection error, which these are not by their types."""
    try:
        return await send(request)
    except _SOCKS_ERRORS as error:
        raise aiohttp.ClientConnectionError(f"the proxy failed: {error}") from None
    except aiohttp.ClientResponseError as error:
        if error.request_info.method != "CONNECT":
            raise
        # The error's own text has the proxy's password.
        raise aiohttp.ClientConnectionError(f"the proxy failed: {error.status} {error.message}") from None
