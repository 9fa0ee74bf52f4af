"""The part of the admission policy that judges `concurrency` fields, in the CEL of Kubernetes 1.31.

That has no way to flatten a list or to loop with an index, so blocks stay in one list for each field. The API server
limits the cost of each expression, so each fault has its own.
"""

import json

from onelane.api.spec import CANCEL_SPELLINGS, MAX_GROUPS, QueueMode

_SPELLINGS = json.dumps(CANCEL_SPELLINGS)
_KEYS = ("group", "queue", "cancelInProgress", "namespace", "weight", "priority")
_EXPRESSION = "[$][{][{]"
_SCALARS = "[dyn(string), dyn(int), dyn(double), dyn(bool)]"
# `secrets` as a context: inside an expression, outside its string literals, and where an operand starts.
_READS_SECRETS = r"""(?i)\$\{\{(([^}']|'[^']*')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]"""


def variables():
    own = _record(path="'spec.concurrency'", value="object.spec.concurrency")
    of_job = _record(path="'spec.jobs.' + id + '.concurrency'", value="object.spec.jobs[id].concurrency")
    listed = _record(path="f.path + '[' + string(i) + ']'", index="i", block=_as_block("f.value[i]"))
    single = _record(path="f.path", index="0", block=_as_block("f.value"))
    keyed = _record(path="b.path", index="b.index", key=_group_key())
    expressions = {
        # A spec is judged only when it is created, so that a run from before the policy can still be canceled.
        "fields": f"request.operation != 'CREATE' ? [] : (has(object.spec.concurrency) ? [{own}] : []) + "
        f"(has(object.spec.jobs) ? object.spec.jobs.map(id, has(object.spec.jobs[id].concurrency), {of_job}) : [])",
        "blocks": f"variables.fields.map(f, type(f.value) == list "
        f"? {list(range(MAX_GROUPS))}.map(i, i < f.value.size(), {listed}) : [{single}])",
        "listed": f"variables.blocks.map(field, field.size() > 1, field.map(b, {_is_text('group')}, {keyed}))",
    }
    return [{"name": name, "expression": expression} for name, expression in expressions.items()]


def validations():
    bad_length = f"type(f.value) == list && (f.value.size() == 0 || f.value.size() > {MAX_GROUPS})"
    twice = "field.exists(other, other.index < b.index && other.key == b.key)"
    return [
        {
            "expression": f"!variables.fields.exists(f, {bad_length})",
            "messageExpression": f"variables.fields.map(f, {bad_length}, "
            f"f.path + ': a list takes 1 to {MAX_GROUPS} groups, not ' + string(f.value.size()))[0]",
        },
        *(_refuse("blocks", fault, cause) for fault, cause in _block_faults()),
        _refuse("listed", twice, "'.group: this group is listed twice; for more places, give it a weight'"),
    ]


def _refuse(variable, fault, cause):
    return {
        "expression": f"!variables.{variable}.exists(field, field.exists(b, {fault}))",
        "messageExpression": f"variables.{variable}.map(field, field.map(b, {fault}, b.path + {cause}))"
        ".filter(found, found.size() > 0)[0][0]",
    }


def _block_faults():
    """Conditions on `b.block`, each with the rest of its message. The schema does not look into a list."""
    unknown = f"b.block.filter(key, !(key in {json.dumps(sorted({*_KEYS, *CANCEL_SPELLINGS}))}))"
    modes = [str(mode) for mode in QueueMode]
    return [
        (
            f"{unknown}.size() > 0",
            f"'.' + {unknown}[0] + ': unknown key; use {', '.join(_KEYS[:-1])} and {_KEYS[-1]}'",
        ),
        (f"b.block.filter(key, key in {_SPELLINGS}).size() > 1", "': cancelInProgress is spelled twice'"),
        (
            f"!has(b.block.group) || !(type(b.block.group) in {_SCALARS})",
            "(has(b.block.group) ? '.group: must be text, a number or a boolean' : '.group: this field is required')",
        ),
        (f"{_is_text('group')} && b.block.group.trim() == ''", "'.group: the group is empty'"),
        (
            # A lock's group is plain text. The short search spares most names the cost of the long one.
            f"has(object.spec.jobs) && {_is_text('group')} && b.block.group.matches('(?i)secrets') "
            f'&& b.block.group.matches(r"{_READS_SECRETS}")',
            "'.group: a group is stored and listed, so it cannot read secrets'",
        ),
        (f"has(b.block.queue) && !(b.block.queue in {modes})", f"'.queue: must be one of {', '.join(modes)}'"),
        (
            "has(b.block.queue) && b.block.queue != 'single' "
            f"&& {_SPELLINGS}.exists(key, key in b.block && (b.block[key] == true || b.block[key] == 'true'))",
            "'.cancelInProgress: it cannot be true with queue: max or none'",
        ),
        (_is_no_number("weight", "all|[+]?0*[1-9][0-9]*"), "'.weight: must be a whole number above 0 or all'"),
        (_is_no_number("priority", "[-+]?[0-9]{1,18}"), "'.priority: must be a whole number of at most 18 digits'"),
    ]


def _is_no_number(key, pattern):
    value = f"b.block.{key}"
    # The API server stores 2.0 as 2.
    is_whole = f"type({value}) == double && {value} > -1e18 && {value} < 1e18 && double(int({value})) == {value}"
    text = f"({is_whole} ? string(int({value})) : type({value}) in {_SCALARS} ? string({value}) : '')"
    return f"has({value}) && !{text}.matches('^({pattern})$|{_EXPRESSION}')"


def _group_key():
    """Blocks that are written alike. What needs evaluating, or case beyond ASCII, is left to the operator."""
    has_home = f"has(b.block.namespace) && type(b.block.namespace) in {_SCALARS}"
    return f"({has_home} ? string(b.block.namespace) : '') + '/' + b.block.group.trim().lowerAscii()"


def _is_text(key):
    return f"has(b.block.{key}) && type(b.block.{key}) == string"


def _as_block(value):
    return f"type({value}) == map ? {value} : dyn({{'group': {value}}})"


def _record(**fields):
    """The values of a map must be of one type."""
    return "{" + ", ".join(f"'{name}': dyn({value})" for name, value in fields.items()) + "}"
