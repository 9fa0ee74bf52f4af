"""The harness tells the operator's own tracebacks from those of its libraries."""

import json
from types import SimpleNamespace

import pytest

from hack.harness.operator import Operator

IS_OWN = {
    "/src/onelane/operator/onelane/runs/states.py": True,
    "/src/onelane/operator/onelane/controller/cache/objects.py": True,
    "/opt/onelane/lib/python3.12/site-packages/onelane/plan/matrix.py": True,
    "/src/onelane/.venv/lib/python3.11/site-packages/kopf/_core/reactor/queueing.py": False,
    "/src/operator/onelane/.tools/release-1/venv/lib/python3.11/site-packages/aiohttp/client.py": False,
    "/opt/onelane/lib/python3.12/site-packages/kopf/cli.py": False,
}


@pytest.mark.parametrize("log_format", [str, json.dumps], ids=["text", "json"])
@pytest.mark.parametrize(("path", "is_own"), IS_OWN.items())
def test_only_a_frame_in_the_package_is_a_crash(tmp_path, path, is_own, log_format):
    operator = Operator(SimpleNamespace(env={}), tmp_path / "log")
    operator.log_file.write_text(log_format(f'Traceback (most recent call last):\n  File "{path}", line 1, in run\n'))

    assert operator.has_crashed == is_own
