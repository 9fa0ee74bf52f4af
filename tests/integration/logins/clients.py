"""Three ways to ask the echo server through a kubeconfig. kubectl is the control for the other two."""

import asyncio
import json
import subprocess

import aiohttp

from hack.cluster import tools
from onelane.kube.connection import Connection
from onelane.kube.errors import ApiError
from onelane.kube.login import log_in


class Failed(Exception):
    pass


def kubectl():
    argv = [tools.path("kubectl"), "get", "--raw", "/echo"]
    result = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode:
        raise Failed(result.stderr)
    return json.loads(result.stdout)


def client():
    async def ask():
        async with Connection.open(attempts=1) as connection:
            return await connection.request("GET", "/echo")

    return _run(ask())


def kopf_session():
    async def ask():
        login = await log_in(None, None)
        async with login.open_session() as session, session.get(f"{login.configuration.host}/echo") as response:
            return await response.json()

    return _run(ask())


def _run(asking):
    try:
        return asyncio.run(asking)
    except (ApiError, aiohttp.ClientConnectionError) as error:
        raise Failed(str(error)) from None


def refusal(ask):
    """Why it failed."""
    try:
        answer = ask()
    except Failed as failure:
        return str(failure)
    raise AssertionError(f"it was let in, as {answer}")
