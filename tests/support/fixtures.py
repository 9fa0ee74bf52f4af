"""Fixtures for tests that run the operator against a real cluster."""

import contextlib

import pytest

from hack.harness.accounts import operators_kubeconfig
from hack.harness.journal import Journal
from hack.harness.operator import Operator
from hack.harness.space import Space


@pytest.fixture
def home(request):
    """The cluster that the test's namespace is in."""
    return request.getfixturevalue("own_cluster" if "own_cluster" in request.fixturenames else "api_server")


@pytest.fixture
def space(home, namespace):
    return Space(home, namespace)


@pytest.fixture
def journal(home, namespace):
    book = Journal(home, namespace)
    yield book
    with contextlib.suppress(FileNotFoundError):
        book.release()


@pytest.fixture
def start_operator(home, namespace, tmp_path):
    """Starts an operator for the test's namespace. A crash in any of its passes fails the test."""
    started = []

    def start(*flags, env=None, **options):
        env = {"KUBECONFIG": str(operators_kubeconfig(home))} | (env or {})
        log_file = tmp_path / f"operator-{len(started)}.log"
        started.append(Operator(home, log_file, "-n", namespace, *flags, env=env, **options))
        return started[-1].start()

    yield start
    for each in started:
        each.kill()
        print(each.log)
    assert not any(each.has_crashed for each in started)


@pytest.fixture
def operator(start_operator):
    return start_operator()
