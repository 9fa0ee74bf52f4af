"""Names a new run and puts its body together."""

import json
import re
import secrets

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.ledger import Kind
from onelane.api.objects import Body, Run
from onelane.client.errors import InvalidRequest
from onelane.client.find import check_name

# Kubernetes' own letters for generated names, which spell no words.
_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
_SUFFIX_LENGTH = 7
# A copy that kept these would be canceled at once, or pruned by the tool that tracks the original.
_NOT_INHERITED = re.compile(
    r"(.*\.)?(onelane\.dev|argoproj\.io|fluxcd\.io|helm\.sh|kopf\.zalando\.org|kubectl\.kubernetes\.io)/.*"
    r"|app\.kubernetes\.io/(instance|managed-by)|applyset\.kubernetes\.io/.*"
)


def random_name(stem: str | None) -> str:
    """Chosen here and not by generateName, so that a create which is retried cannot make two runs."""
    return _name(stem, "".join(secrets.choice(_ALPHABET) for _ in range(_SUFFIX_LENGTH)))


def content_name(spec: Body) -> str:
    """For a run kept in git. A spec is immutable, so a changed one needs a new name and the same one must not."""
    return _name(spec.get("workflow"), names.digest(json.dumps(spec, sort_keys=True), _SUFFIX_LENGTH))


def run_body(name: str, metadata: dict[str, Json], spec: Body) -> Body:
    others = {key: value for key, value in metadata.items() if value and key != "name"}
    metadata = {"name": check_name(name), **others}
    return {"apiVersion": names.API_VERSION, "kind": "WorkflowRun", "metadata": metadata, "spec": spec}


def copy_of(original: Body, name: str | None) -> Body:
    old = original["metadata"]
    # What the original took over from an earlier run executes too.
    spec = {key: value for key, value in original["spec"].items() if key != "rerunOf"}
    if (kind := Run.read(original).kind) is not Kind.RUN:
        what = "is a lock; use onelane lock" if kind is Kind.LOCK else "stands for a Job; create that anew"
        raise InvalidRequest(f"{old['name']} has no jobs to run again, as it {what}")
    metadata: dict[str, Json] = {
        field: {key: value for key, value in (old.get(field) or {}).items() if not _NOT_INHERITED.fullmatch(key)}
        for field in ("labels", "annotations")
    }
    metadata["labels"][names.RERUN_LABEL] = names.label_value(old["name"])
    # Beside a name, generateName only gives the run its workflow identity.
    metadata["generateName"] = old.get("generateName")
    return run_body(name or random_name(spec.get("workflow") or old.get("generateName") or old["name"]), metadata, spec)


def _name(stem: str | None, suffix: str) -> str:
    return f"{names.slug(re.sub(r'[.](ya?ml|json)$', '', stem or ''), 40) or 'run'}-{suffix}"
