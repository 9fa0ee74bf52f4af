"""Carrying TCP connections from one socket to another, which may lie in different network namespaces."""

import contextlib
import socket
import threading


def start(listener, target):
    listener.listen(1024)
    _in_background(_accept, listener, target)


def _in_background(function, *args):
    thread = threading.Thread(target=function, args=args, daemon=True)
    thread.start()
    return thread


def _accept(listener, target):
    while True:
        _in_background(_carry, listener.accept()[0], target)


def _carry(client, target):
    with client, contextlib.suppress(OSError), socket.create_connection(target) as server:
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        replies = _in_background(_pump, server, client)
        _pump(client, server)
        replies.join()


def _pump(source, sink):
    buffer = memoryview(bytearray(65536))
    with contextlib.suppress(OSError):
        while size := source.recv_into(buffer):
            sink.sendall(buffer[:size])
    # TLS has no use for a half-open connection, and this also wakes the opposite pump.
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
