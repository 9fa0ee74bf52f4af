"""Runs a kubeconfig's credential plugin. The client's own runner hides its prompts and tells it of no cluster."""

import asyncio
import base64
import json
import math
import os
from asyncio.subprocess import DEVNULL, PIPE
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from onelane.api.objects import Body
from onelane.kube.credentials import Credential, bearer
from onelane.kube.kubeconfig import Cluster, KubeconfigError, Plugin, first_fault

_EXTENSION = "client.authentication.k8s.io/exec"


class _Output(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class _Status(_Output):
    token: str | None = None
    client_certificate_data: str | None = None
    client_key_data: str | None = None
    expiration_timestamp: AwareDatetime | None = None


class _ExecCredential(_Output):
    api_version: str
    kind: Literal["ExecCredential"]
    status: _Status


async def run_plugin(plugin: Plugin, cluster: Cluster, *, may_prompt: bool) -> Credential:
    interactive = may_prompt and plugin.interactive_mode != "Never" and os.isatty(0)
    if plugin.interactive_mode == "Always" and not interactive:
        raise KubeconfigError("exec.interactiveMode is Always, but standard input is not a terminal")
    spec: Body = {"interactive": interactive} | ({"cluster": _describe(cluster)} if plugin.provide_cluster_info else {})
    request = json.dumps({"kind": "ExecCredential", "apiVersion": plugin.api_version, "spec": spec}, default=str)
    try:
        process = await asyncio.create_subprocess_exec(
            plugin.command,
            *plugin.args,
            env={**os.environ, **{each.name: each.value for each in plugin.env}, "KUBERNETES_EXEC_INFO": request},
            stdin=None if interactive else DEVNULL,
            stdout=PIPE,
            stderr=None if may_prompt else DEVNULL,
        )
    except OSError as error:
        raise _failure(f"cannot run {plugin.command}: {error.strerror}. {plugin.install_hint}") from None
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        raise _failure(f"{plugin.command} exited with {process.returncode}")
    return _credential_in(output, plugin)


def _describe(cluster: Cluster) -> Body:
    settings = {
        "server": cluster.server,
        "tls-server-name": cluster.tls_server_name,
        "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
        "certificate-authority-data": base64.b64encode(cluster.read_authority() or b"").decode(),
        "proxy-url": cluster.proxy_url,
        "disable-compression": cluster.disable_compression,
    }
    config = next((each.extension for each in cluster.extensions if each.name == _EXTENSION), None)
    return {name: value for name, value in settings.items() if value} | {"config": config}


def _credential_in(output: bytes, plugin: Plugin) -> Credential:
    try:
        answer = _ExecCredential.model_validate_json(output)
    except ValidationError as error:
        raise _failure(f"{plugin.command} printed no ExecCredential: {first_fault(error)}") from None
    if answer.api_version != plugin.api_version:
        raise _failure(f"exec.apiVersion is {plugin.api_version}, but {plugin.command} printed {answer.api_version}")
    status = answer.status
    pair = list(filter(None, [status.client_certificate_data, status.client_key_data]))
    if len(pair) == 1 or not (pair or status.token):
        raise _failure(f"{plugin.command} must print a token, or both clientCertificateData and clientKeyData")
    return Credential(
        bearer(status.token, "exec") if status.token else None,
        "\n".join(pair).encode() or None,
        status.expiration_timestamp.timestamp() if status.expiration_timestamp else math.inf,
    )


def _failure(cause: str) -> KubeconfigError:
    return KubeconfigError(f"its credential plugin failed: {cause}")
