"""Short ways to write a spec and have it judged."""

import pytest

from onelane.api.fields import InvalidSpec
from onelane.plan.validate import validate

SECRETS = {"TOKEN": {"name": "registry", "key": "token"}}


def job(run="true", condition=None, **fields):
    return {"steps": [{"run": run}], **({} if condition is None else {"if": condition}), **fields}


def with_job(*args, **fields):
    return {"jobs": {"a": job(*args, **fields)}}


def with_step(**fields):
    return with_job(steps=[fields if "command" in fields else {"run": "true", **fields}])


def accept(generate_name=None, **spec):
    whole = {"image": "busybox", "secrets": SECRETS, **with_job(), **spec}
    return validate(whole, generate_name=generate_name, run_id="uid")


def refuse(**spec):
    with pytest.raises(InvalidSpec) as refusal:
        accept(**spec)
    return str(refusal.value)
