import json

import pytest

from onelane.kube.answers import parse
from onelane.kube.list_reader import ListReader


def depth_of(value):
    depth = 0
    while isinstance(value, list | dict):
        value, depth = value[0] if isinstance(value, list) else value["k"], depth + 1
    return depth


def streamed(text):
    reader = ListReader()
    for start in range(0, len(text), 1000):
        reader.feed(text[start : start + 1000])
    return reader.result()


@pytest.mark.parametrize("read", [parse, streamed])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"k":', "}")])
def test_a_value_too_deep_for_python_is_cut_and_the_rest_is_whole(read, opening, closing):
    brackets = '\\"]]}{["'
    items = [{"metadata": {}, "deep": "HERE", "after": brackets}, {"metadata": {}, "text": brackets}]
    deep = opening * 50_000 + json.dumps(brackets) + closing * 50_000
    text = json.dumps({"items": items}, separators=(",", ":")).replace('"HERE"', deep)

    first, second = read(text.encode())["items"]
    assert 64 < depth_of(first["deep"]) < 200
    assert (first["after"], second) == (brackets, items[1])
