"""Checks the form of a Job without a cluster, against the Kubernetes version that the client was made for."""

from kubernetes.client import V1Job
from pydantic import ValidationError

from onelane.api.fields import field_path
from onelane.api.objects import Body
from onelane.plan.probes import QUANTITY_FIELD, bad_quantity


def complaint_about(manifest: Body) -> str | None:
    try:
        V1Job.model_validate(manifest)
    except ValidationError as error:
        for each in error.errors():
            path = field_path("", each["loc"]).removeprefix(".")
            if each["type"] == "extra_forbidden":
                return f'unknown field "{path}"'
            # The models are stricter than the server, which takes a null anywhere and a number for a quantity.
            is_quantity = QUANTITY_FIELD.search(path) and type(each["input"]) in (int, float)
            if each["type"].endswith("_type") and each["input"] is not None and not is_quantity:
                return f"{path}: {each['msg'].partition(' or instance')[0].lower()}"
    return bad_quantity(manifest)
