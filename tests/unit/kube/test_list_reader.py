"""A list is the same wherever its chunks end."""

import json

import pytest

from onelane.kube.list_reader import ListReader

ITEMS = [{"metadata": {"name": name}, "spec": {"items": [{"text": '}],{"items":[ é⊘'}]}} for name in "abc"]


def read(content, size):
    reader = ListReader()
    for start in range(0, len(content), size):
        reader.feed(content[start : start + size])
    return reader.result()


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ":"), (", ", ": ")])
@pytest.mark.parametrize("items", [ITEMS, []], ids=["some", "none"])
def test_any_chunks_give_the_list(items, separators):
    listed = {"apiVersion": "v1", "items": items, "metadata": {"resourceVersion": "7"}}
    content = json.dumps(listed, separators=separators, ensure_ascii=False).encode()

    assert all(read(content, size) == listed for size in range(1, len(content) + 1))


def test_a_list_that_was_cut_off_is_not_taken_for_a_shorter_one():
    content = json.dumps({"items": ITEMS}, separators=(",", ":")).encode()

    for length in range(len(content)):
        with pytest.raises(json.JSONDecodeError):
            read(content[:length], 16)
