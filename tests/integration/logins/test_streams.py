"""A request's time limit, and an answer that goes on for longer."""

import asyncio

import aiohttp
import pytest

from onelane.kube.connection import Connection
from onelane.kube.overrides import Overrides


async def through_the_client(connection):
    async for chunk in connection.stream("/log"):
        yield chunk


async def through_kopfs_session(connection):
    login = connection.login
    # Kopf sets each request's own limit, and none for a watch.
    url, limit = f"{login.configuration.host}/watch", aiohttp.ClientTimeout()
    async with login.open_session() as session, session.get(url, timeout=limit) as response:
        async for chunk in response.content.iter_any():
            yield chunk


@pytest.mark.parametrize("follow", [through_the_client, through_kopfs_session])
def test_a_stream_outlasts_the_request_timeout(configure, follow):
    writers = []

    async def begin(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.0 200 OK\r\n\r\n1")
        writers.append(writer)

    async def read_all():
        loop = asyncio.get_running_loop()
        async with await asyncio.start_server(begin, "127.0.0.1", 0) as server:
            configure(cluster={"server": f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"})
            async with Connection.open(overrides=Overrides(request_timeout=60)) as connection:
                chunks = follow(connection)
                first = await anext(chunks)
                # The clock jumps an hour ahead, and every timer that is due fires before the rest is sent.
                loop.time = lambda clock=loop.time: clock() + 3600
                loop.call_later(0.001, lambda: (writers[0].write(b"2"), writers[0].close()))
                return [first, *[chunk async for chunk in chunks]]

    assert asyncio.run(read_all()) == [b"1", b"2"]
