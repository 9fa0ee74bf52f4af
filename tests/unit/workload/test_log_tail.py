from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onelane.api import saved_logs
from onelane.api.objects import Pod
from onelane.api.saved_logs import MAX_BYTES, SavedStep
from onelane.workload.log_tail import Tail, has_no_more_to_give, lines_to_ask_for, share_out

STAMP = b"2026-01-02T03:04:05.678901234Z "
LINES = st.one_of(
    st.binary(max_size=20).map(lambda line: line.replace(b"\n", b"")),
    st.sampled_from([STAMP + b"a step's own time", bytes(2015), bytes(2016), bytes(2017), bytes(40_000)]),
)


def read(stream, size=1000):
    tail = Tail()
    for start in range(0, len(stream), size):
        tail.add(stream[start : start + size])
    return tail


@given(st.lists(LINES, max_size=6), LINES, st.integers(7, 70_000))
def test_the_text_is_the_end_of_what_was_printed_however_it_arrives(whole, unfinished, size):
    lines = [line + b"\n" for line in whole] + [unfinished] * bool(unfinished)
    tail = read(b"".join(STAMP + line for line in lines), size)

    assert (tail.text, tail.error) == (b"".join(lines)[-MAX_BYTES - 1 :], None)


@pytest.mark.parametrize("ending", [b"", b"\n"])
@pytest.mark.parametrize("text", [b"", b"working\n"])
def test_an_error_of_the_kubelet_is_no_output(text, ending):
    tail = read((text and STAMP + text) + b"unable to retrieve container logs" + ending, 5)

    assert (tail.text, tail.error) == (text, "unable to retrieve container logs")


@pytest.mark.parametrize("text", [b"done\n", b"done", bytes(2 * MAX_BYTES)], ids=["line", "unfinished", "long"])
def test_a_stream_that_outlives_its_container_is_whole(text):
    removed = b'rpc error: code = NotFound desc = an error occurred when try to find container "%s": not found'
    tail = read(STAMP + text + removed % (b"1f" * 32))

    assert (tail.text, tail.error) == (text[-MAX_BYTES - 1 :], None)


def test_a_long_line_counts_as_the_pieces_that_the_kubelet_counts():
    assert read(STAMP + bytes(3 * 16384)).may_lack_start(3)
    assert not read(STAMP + b"short\n").may_lack_start(3)


def test_the_lines_that_were_asked_for_and_a_clean_up_are_no_flood():
    tail = read((STAMP + b"line\n") * 1100)

    assert (tail.is_flood(1000), tail.is_flood(100)) == (False, True)


@pytest.mark.parametrize("width", [6, 80, 5000])
def test_a_skip_asks_for_enough_lines_and_no_flood(width):
    text = read((STAMP + b"x" * (width - 1) + b"\n") * (2 * MAX_BYTES // width)).text

    assert MAX_BYTES <= lines_to_ask_for(text) * width < 4 * MAX_BYTES


@given(st.lists(st.integers(0, MAX_BYTES + 1), min_size=1, max_size=8))
def test_steps_share_the_allowance_and_each_keeps_its_end(sizes):
    steps = [SavedStep(f"step-{number}", (bytes(size) + b"end")[3:]) for number, size in enumerate(sizes)]
    shared = share_out(steps)

    assert min(sum(sizes), MAX_BYTES - len(sizes)) <= sum(len(step.text) for step in shared) <= MAX_BYTES
    for step, kept in zip(steps, shared, strict=True):
        assert step.text.endswith(kept.text)
        assert len(kept.text) >= min(len(step.text), MAX_BYTES // len(sizes))
        assert kept.cut == (kept.text != step.text)


def test_a_late_node_is_given_minutes_and_a_silent_one_is_not():
    times = dict.fromkeys(["creationTimestamp", "deletionTimestamp"], "2026-01-02T03:04:05Z")
    metadata = {"namespace": "ml", "name": "train", "uid": "1", "resourceVersion": "1", **times}
    pod = Pod.read({"metadata": metadata, "spec": {"nodeName": "gpu", "containers": [{"name": "step-1"}]}})
    soon, later = (pod.deletion_deadline + timedelta(minutes=count) for count in (1, 6))

    assert not has_no_more_to_give(pod, soon)
    assert has_no_more_to_give(pod, later)
    assert has_no_more_to_give(replace(pod, node_silent=True), soon)


def test_what_is_stored_reads_back_and_a_foreign_config_map_does_not():
    steps = [SavedStep("step-1", b"\xff\0", cut=True), SavedStep("step-2", fault="no right")]

    assert saved_logs.decode(saved_logs.encode(steps)) == steps
    with pytest.raises(ValueError, match="JSON"):
        saved_logs.decode({"data": {"settings": "mine"}})


def test_a_crowd_of_pods_is_asked_for_fewer_lines_each():
    assert [lines_to_ask_for(b"", pods) for pods in (1, 16, 256)] == [12_000, 12_000, 781]
