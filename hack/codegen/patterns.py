"""Replaces each `pattern` of a spec's schema by a check that refuses the same values, and says why in words."""

from onelane.api.fields import DURATION_PATTERN, DURATION_UNITS, DURATION_WORDS, ID_PATTERN
from onelane.api.names import NAMESPACE_PATTERN

NOT_BLANK = r"\S"
_WORDS = {
    DURATION_PATTERN: DURATION_WORDS,
    ID_PATTERN: "an id of ASCII letters, digits, _ and -, which starts with a letter or _",
    NAMESPACE_PATTERN: "a namespace's name: up to 63 of a-z, 0-9 and -, with no - at either end",
    NOT_BLANK: "a name that is not blank",
}
# With == the API server would estimate the rule's cost for the longest possible text, and refuse it.
_IS_TEXT = "type(self) in [string]"
_NEEDS_A_UNIT = {
    "rule": f"{_IS_TEXT} || self in [0]",
    "message": f"a duration needs a unit, as in 90s; {DURATION_UNITS}",
}


def in_words(schema, *, is_repeated=False):
    schema = dict(schema)
    if fields := schema.get("properties"):
        schema["properties"] = {name: in_words(field, is_repeated=is_repeated) for name, field in fields.items()}
    for key in schema.keys() & {"items", "additionalProperties"}:
        schema[key] = in_words(schema[key], is_repeated=True)
    if pattern := schema.pop("pattern", None):
        # A rule reads best, but its cost is estimated for the longest text, times the most places that it can be in.
        schema |= _rule(pattern) if not is_repeated or "maxLength" in schema else _alternatives(pattern)
    return schema


def nothing_but(words):
    """A schema that no value fits. A validator that refuses a value for it quotes the words as what is allowed."""
    return {"enum": [words], "not": {"enum": [words]}}


def _rule(pattern):
    rule = f"self.matches(r'{pattern}')"
    if pattern == DURATION_PATTERN:
        rule = f"{_IS_TEXT} ? {rule} : self in [0]"
    return {"x-kubernetes-validations": [{"rule": rule, "message": f"must be {_WORDS[pattern]}"}]}


def _alternatives(pattern):
    """When both fail, the API server reports the first. A pattern lets any number pass."""
    for_numbers = {"x-kubernetes-validations": [_NEEDS_A_UNIT]} if pattern == DURATION_PATTERN else {}
    return {"anyOf": [nothing_but(_WORDS[pattern]), {"pattern": pattern}]} | for_numbers
