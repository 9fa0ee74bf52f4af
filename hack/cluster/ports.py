import contextlib
import random
import socket


def free_ports(count):
    """Below the range that outgoing connections draw from, so that none takes them before the programs do."""
    ports = set()
    while len(ports) < count:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", random.SystemRandom().randrange(20000, 30000)))
            ports.add(probe.getsockname()[1])
    return ports
