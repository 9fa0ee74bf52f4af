"""Finds the cluster and the credentials as kubectl does: a kubeconfig, else the pod's service account."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import aiohttp
import yaml
from kubernetes.aio.client import ApiClient, Configuration
from kubernetes.aio.config import ConfigException, load_incluster_config
from yarl import URL

from onelane.kube import kubeconfig, transport
from onelane.kube.credentials import Credential, stored_credential
from onelane.kube.errors import ApiError
from onelane.kube.exec_plugin import run_plugin
from onelane.kube.impersonation import impersonation_headers
from onelane.kube.kubeconfig import Cluster, Context, KubeconfigError, Selection, User
from onelane.kube.overrides import NO_OVERRIDES, Overrides
from onelane.kube.proxies import proxy_for

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
# A credential that is born expired still serves the requests that waited for it.
_SHORTEST_USE = 1


class Login:
    """The client and Kopf both send through its sessions, so that no setting holds for just one of them."""

    def __init__(
        self,
        source: str,
        selection: Selection,
        configuration: Configuration,
        overrides: Overrides,
        get_credential: Callable[[], Awaitable[Credential]],
    ) -> None:
        self.configuration = configuration
        # Empty in a pod.
        self.context = selection.name
        # The namespace of the context, or of the pod.
        self.namespace = selection.context.namespace
        self.proxy = proxy_for(URL(configuration.host), selection.cluster.proxy_url, os.environ)
        if selection.cluster.tls_server_name and transport.is_socks(self.proxy):
            raise KubeconfigError("tls-server-name is not supported through a socks5 proxy")
        self._source = source
        self._cluster = selection.cluster
        self._tls = transport.tls_context(configuration, "certificate-authority")
        self._impersonation = impersonation_headers(selection.user, overrides)
        self._request_timeout = overrides.request_timeout
        self._get_credential = get_credential
        self._credential = Credential(expires=0)
        self._renewal = asyncio.Lock()

    async def authorization(self) -> str | None:
        """The Authorization header. A token or certificate that has expired is renewed first."""
        async with self._renewal:
            if time.time() >= self._credential.expires:
                fresh = await self._renew()
                self._credential = replace(fresh, expires=max(fresh.expires, time.time() + _SHORTEST_USE))
            return self._credential.authorization

    def open_client(self, *, for_streams: bool = False) -> ApiClient:
        client = ApiClient(self.configuration)
        limit = 0 if for_streams else self.configuration.connection_pool_maxsize or 0
        client.rest_client.pool_manager = self.open_session(limit=limit, lean=for_streams)
        return client

    def open_session(self, limit: int = 0, *, lean: bool = False) -> aiohttp.ClientSession:
        return transport.open_session(self._tls, self.proxy, self._sign, limit=limit, lean=lean)

    async def _renew(self) -> Credential:
        try:
            with _blaming(self._source):
                fresh = await self._get_credential()
                if fresh.certificate and fresh.certificate != self._credential.certificate:
                    transport.present(self._tls, fresh.certificate)
        except ApiError:
            if not self._credential.is_stored:
                raise
            # Its file may be in the middle of a rotation, and what was last read is likely still good.
            return self._credential
        return fresh

    async def _sign(self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
        # A redirect to another server gets no token.
        if _endpoint(request.url) == _endpoint(URL(self.configuration.host)):
            request.server_hostname = self._cluster.tls_server_name
            request.headers.extend(self._impersonation)
            if authorization := await self.authorization():
                request.headers["Authorization"] = authorization
        if self._cluster.disable_compression:
            request.headers.popall("Accept-Encoding", None)
        # This ends when the answer begins, so it never cuts a watch or a log.
        async with asyncio.timeout(self._request_timeout or None):
            return await send(request)


async def log_in(path: str | None, context: str | None, overrides: Overrides = NO_OVERRIDES) -> Login:
    source = path or os.environ.get("KUBECONFIG") or "~/.kube/config"
    files = _existing(source)
    with _blaming(source):
        if not (files or path or context) and "KUBERNETES_SERVICE_HOST" in os.environ:
            login = _from_pod(source, overrides)
        else:
            login = _from_kubeconfig(source, kubeconfig.select(kubeconfig.read(files), context), overrides)
    await login.authorization()
    return login


def _existing(paths: str) -> list[Path]:
    return [file for path in paths.split(os.pathsep) if (file := Path(path).expanduser()).is_file()]


def _from_pod(source: str, overrides: Overrides) -> Login:
    configuration = Configuration()
    load_incluster_config(configuration)

    async def token() -> Credential:
        # The client itself knows when to read a rotated token.
        header = await configuration.get_api_key_with_prefix("BearerToken", alias="authorization")
        return Credential(header and header.strip(), expires=0)

    context = Context(cluster="in-cluster", namespace=_POD_NAMESPACE.read_text().strip())
    selection = Selection("", context, Cluster(server=configuration.host), User.model_validate({}), None)
    return Login(source, selection, configuration, overrides, token)


def _from_kubeconfig(source: str, selection: Selection, overrides: Overrides) -> Login:
    cluster = selection.cluster
    configuration = transport.trusting(cluster.read_authority())
    configuration.host = cluster.server.rstrip("/")
    configuration.verify_ssl = not cluster.insecure_skip_tls_verify
    return Login(source, selection, configuration, overrides, partial(_credential, selection, overrides))


async def _credential(selection: Selection, overrides: Overrides) -> Credential:
    """Of several ways to log in, the one that kubectl would take. Like kubectl, it sends none in the clear."""
    if not selection.cluster.is_encrypted:
        return Credential()
    user = selection.user
    stored = stored_credential(user)
    if user.plugin and not (stored.authorization or stored.certificate):
        return await run_plugin(user.plugin, selection.cluster, may_prompt=overrides.may_prompt)
    if user.auth_provider and selection.user_file and not stored.authorization:
        # Few logins need this, and its YAML writer is slow to load.
        from onelane.kube.oidc import oidc_credential

        return replace(
            await oidc_credential(selection.user_file, selection.context.user), certificate=stored.certificate
        )
    return stored


def _endpoint(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host, url.port


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except (KubeconfigError, ConfigException, OSError, ValueError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())
        raise ApiError(f"cannot use the kubeconfig {source}: {cause}") from None
