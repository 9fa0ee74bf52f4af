"""Finds the cluster and the credentials as kubectl does: a kubeconfig, else the pod's service account."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import yaml
from kubernetes.aio.client import Configuration
from kubernetes.aio.client.rest import RESTClientObject
from kubernetes.aio.config import ConfigException, kube_config, load_incluster_config
from requests.utils import get_environ_proxies, select_proxy

from onelane.kube.errors import ApiError

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


@dataclass(frozen=True)
class Login:
    configuration: Configuration
    # The namespace of the context, or of the pod.
    namespace: str

    async def authorization(self) -> str | None:
        """The Authorization header. In a pod, the client reads a rotated token again by itself."""
        header: str | None = await self.configuration.get_api_key_with_prefix("BearerToken", alias="authorization")
        return header and header.strip()

    def open_session(self) -> aiohttp.ClientSession:
        """For Kopf, whose own sessions know neither tls-server-name nor a token that rotates."""

        async def sign(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
            request.server_hostname = self.configuration.tls_server_name
            if authorization := await self.authorization():
                request.headers["Authorization"] = authorization
            return await send(request)

        connector = aiohttp.TCPConnector(limit=0, ssl=RESTClientObject(self.configuration).ssl_context)
        return aiohttp.ClientSession(connector=connector, proxy=self.configuration.proxy, middlewares=[sign])


async def log_in(kubeconfig: str | None, context: str | None) -> Login:
    paths = kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config"
    files = _existing(paths)
    configuration = Configuration()
    try:
        if not (files or kubeconfig or context) and "KUBERNETES_SERVICE_HOST" in os.environ:
            namespace = _load_from_pod(configuration)
        else:
            namespace = await _load(files, context, configuration)
    except (ConfigException, OSError, ValueError, TypeError, AttributeError, KeyError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())
        raise ApiError(f"cannot use the kubeconfig {paths}: {cause}") from None
    # aiohttp's own reading of the environment ignores address ranges in NO_PROXY, and opens ~/.netrc for each request.
    configuration.client_session_kwargs = {"trust_env": False}
    configuration.proxy = configuration.proxy or _proxy_for(configuration.host)
    return Login(configuration, namespace)


def _existing(paths: str) -> list[Path]:
    return [file for path in paths.split(os.pathsep) if (file := Path(path).expanduser()).is_file()]


def _load_from_pod(configuration: Configuration) -> str:
    load_incluster_config(configuration)
    return _POD_NAMESPACE.read_text().strip()


async def _load(files: list[Path], context: str | None, configuration: Configuration) -> str:
    """Returns the context's namespace."""
    contents = {str(file): content for file in files if (content := yaml.safe_load(file.read_bytes()))}
    if not contents:
        raise ConfigException("it is missing or empty")
    # kubectl takes the first file's current context. The client would take the last's, and so reach another cluster.
    context = context or next(filter(None, (content.get("current-context") for content in contents.values())), None)
    paths = os.pathsep.join(contents)
    with _raising_logged_errors():
        loader = await kube_config.load_kube_config(paths, context, configuration, persist_config=False)
    return str(loader.current_context["context"].get("namespace") or "default")


@contextmanager
def _raising_logged_errors() -> Iterator[None]:
    """The client only logs that a credential plugin has failed, and goes on as nobody."""
    errors: list[str] = []

    def divert(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            errors.append(record.getMessage())
        return False

    kube_config.logger.addFilter(divert)
    try:
        yield
    finally:
        kube_config.logger.removeFilter(divert)
    if errors:
        raise ConfigException(f"its credential plugin failed: {errors[0]}")


def _proxy_for(server: str) -> str | None:
    """Like kubectl, it never uses one for this machine."""
    exempt = os.environ.get("NO_PROXY") or os.environ.get("no_proxy", "")
    return select_proxy(server, get_environ_proxies(server, f"localhost,127.0.0.0/8,{exempt}"))
