"""GitHub's `github` context and the variables that repeat it, as far as the flags of `submit` can fill them in."""

import re
from collections.abc import Collection, Mapping

from onelane.api.fields import Json
from onelane.expressions import to_text
from onelane.importers.node import Node
from onelane.importers.reads import reads_of, starts_with

# What every run has.
OWN_KEYS = ("workspace", "workflow", "job", "run_id", "run_attempt")
# Those that GitHub also gives as GITHUB_ and the key in capitals.
_GIVEN_KEYS = """
    action actor actor_id api_url base_ref event_name graphql_url head_ref ref ref_name ref_protected ref_type
    repository repository_id repository_owner repository_owner_id retention_days run_number server_url sha
    triggering_actor workflow_ref workflow_sha
"""
VARIABLES = {f"GITHUB_{key.upper()}": key for key in (*OWN_KEYS, *_GIVEN_KEYS.split())}

# Whoever fills these in chooses their types, and `true` may well be text there.
_FREE_FORM = re.compile(r"event\.(inputs|client_payload)\.", re.IGNORECASE)


def typed(given: Mapping[str, str]) -> dict[str, Json]:
    """An event's flags are booleans on GitHub, and the text `false` would count as true."""

    def is_flag(key: str, text: str) -> bool:
        in_event = key.lower().startswith("event.") and not _FREE_FORM.match(key)
        return text in ("true", "false") and (in_event or key.lower() == "ref_protected")

    return {key: text == "true" if is_flag(key, text) else text for key, text in given.items()}


def filled_in(spec: Node) -> Node:
    """The import of a GitHub file, with all that GitHub would give it and that is known here."""
    reads = [read.reference for read in reads_of(spec)]
    github = spec["github"].value or {}
    given = {key.lower(): value for key, value in github.items()}
    implied = {key: value for key, value in _implied(given).items() if key not in given}
    github |= {key: value for key, value in implied.items() if any(starts_with(each, "github", key) for each in reads)}
    event = github.get("event", {})
    if isinstance(event, dict) and any(starts_with(each, "github", "event", "inputs") for each in reads):
        copies = {name: to_text(node.value) for name, node in spec["inputs"].mapping().items()}
        overrides = event["inputs"] if isinstance(event.get("inputs"), dict) else {}
        github["event"] = event | {"inputs": copies | overrides}

    known = {*map(str.lower, github), *(key for key in OWN_KEYS if key != "workflow" or spec["workflow"])}
    # An implied value that no expression reads is not in the context.
    values = {key: _as_template(value) for key, value in implied.items()}
    values |= {key: f"${{{{ github.{key} }}}}" for key in known}
    env = {"CI": "true"} | {name: values[key] for name, key in VARIABLES.items() if key in values}
    return spec.having(github=github, env=env | spec["env"].mapping())


def with_implied_renewed(spec: Node, earlier: Json, given: Collection[str]) -> Node:
    """A saved import has values that followed from its `earlier` github, and a gate must not go by a stale branch."""
    github, env = spec["github"].value, spec["env"].mapping()
    implied = _implied(github)
    for key, stale in _implied(earlier if isinstance(earlier, dict) else {}).items():
        if github.get(key) == stale and key not in given:
            github = {name: value for name, value in (github | {key: implied.get(key)}).items() if value is not None}
        if spec["env"][name := f"GITHUB_{key.upper()}"].content == _as_template(stale):
            env[name] = env[name].holding(_as_template(to_text(github.get(key, implied.get(key)))))
    return spec.having(github=github, env=env)


def _as_template(text: str) -> str:
    return text.replace("${{", "${{ '${{' }}")


def _implied(given: Mapping[str, Json]) -> dict[str, str]:
    implied: dict[str, str] = {}
    if ref := re.fullmatch(r"refs/(heads|tags|pull)/(.+)", to_text(given.get("ref"))):
        implied |= {"ref_name": ref[2], "ref_type": "tag" if ref[1] == "tags" else "branch"}
    if repository := re.fullmatch(r"([^/]+)/[^/]+", to_text(given.get("repository"))):
        implied["repository_owner"] = repository[1]
    return implied
