"""Following any advice, in the text and as it is printed, removes its finding, adds none and splits no lock."""

import json
import re
from collections import Counter
from functools import lru_cache

import pytest
import yaml

from onelane.importers.parse import parse_documents
from onelane.lint.findings import Rule
from onelane.lint.judge import Judge
from onelane.lint.review import review
from tests.unit.lint.repositories import LOCKS, repository

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
PLACE = r"(?:here|at \S+:\d+)"


def lint(files):
    report = review({file: text.encode() for file, text in files.items()})
    assert report.errors == []
    return [finding.to_json() for finding in report.findings]


@lru_cache(maxsize=32)
def parsed(file, text):
    return parse_documents(text.encode(), file)


def lint_without_advice(files):
    """Trying the advice for each finding would take most of the time."""
    judge = Judge([document for file, text in files.items() for document in parsed(file, text)])
    assert judge.errors == []
    return [finding.to_json() for finding in judge.findings.values()]


def identity(finding):
    """Lines move, and a block that was only a name may become a map."""
    return finding["file"], finding["field"].removesuffix(".group"), finding["rule"]


def locate(text, field):
    """The node at a field, and the key that it stands at."""
    key, node = None, yaml.compose(text, LOADER)
    for name, index in re.findall(r"([\w-]+)|\[(\d+)\]", field):
        key, node = (None, node.value[int(index)]) if index else next(p for p in node.value if p[0].value == name)
    return key, node


def end_of(node):
    """The mark of an indented map also takes in the space after it."""
    is_indented = isinstance(node, yaml.MappingNode) and not node.flow_style
    return end_of(node.value[-1][1]) if is_indented else node.end_mark.index


def rewritten(text, field, new_value):
    """As in an editor: a name that is an alias is written over, and anything else keeps its anchor."""
    key, node = locate(text, field)
    start, end = node.start_mark.index, end_of(node)
    value = json.dumps(new_value(yaml.constructor.SafeConstructor().construct_document(node)))
    if key and start < key.start_mark.index and isinstance(node, yaml.ScalarNode):
        return text[: key.end_mark.index] + re.sub(r"\*\w+", lambda _: value, text[key.end_mark.index :], count=1)
    anchor = re.match(r"(&\w+\s+)?", text[start:end])[0]
    return text[:start] + anchor + value + text[end:]


def with_settings(files, changes):
    files = dict(files)
    for change in changes:

        def edit(block, settings=change["set"]):
            merged = (block if isinstance(block, dict) else {"group": block}) | settings
            return {key: value for key, value in merged.items() if value is not None}

        files[change["file"]] = rewritten(files[change["file"]], change["field"], edit)
    return files


def stated(sentence):
    """The settings that a sentence asks for in each place, with its values read as YAML."""
    found = set()
    for step in sentence.removeprefix("Or, ").partition(", ")[2].split("; "):
        instruction, places = re.fullmatch(rf"(.*?) ({PLACE}(?: and {PLACE})*)", step).groups()
        settings = {}
        for verb, _, rest in (part.partition(" ") for part in instruction.split(" and ")):
            settings |= {rest: None} if verb == "remove" else yaml.load(rest, LOADER)
        found |= {(place, json.dumps(settings, sort_keys=True)) for place in places.split(" and ")}
    return found


def listed(fix, finding, files):
    found = set()
    for change in fix:
        is_here = change["file"] == finding["file"] and f"{finding['field']}.".startswith(f"{change['field']}.")
        node = locate(files[change["file"]], change["field"])[1]
        is_rewritten = isinstance(node, yaml.ScalarNode)
        settings = ({"group": node.value} if is_rewritten else {}) | change["set"]
        place = "here" if is_here else f"at {change['file']}:{change['line']}"
        found.add((place, json.dumps(settings, sort_keys=True)))
    return found


def ways_to_follow(finding, files):
    """The files after each piece of advice."""
    fixes, file = list(finding["fixes"]), finding["file"]
    if group := finding["betterGroup"]:
        assert [(change["file"], change["set"]) for change in fixes.pop(0)] == [(file, {"group": group})]
        yield files | {file: rewritten(files[file], finding["field"], lambda _: group)}
    sentences = re.split(r"\. (?=Or, )", finding["advice"].removesuffix(".")) if fixes else []
    for sentence, fix in zip(sentences, fixes, strict=True):
        assert stated(sentence) == listed(fix, finding, files)
        yield with_settings(files, fix)


def locks_in(files):
    """Each deliberate lock that a file names, as it is written."""
    scalars = ((file, event) for file in files for event in yaml.parse(files[file], LOADER))
    return {(file, event.value) for file, event in scalars if getattr(event, "value", None) in LOCKS}


def harms(seeds, seen):
    """What goes wrong for one who follows the advice. `seen` counts the advice that was followed."""
    for seed in seeds:
        files = repository(seed)
        findings = lint(files)
        for finding in findings:
            seen["findings"] += 1
            seen["without a fix"] += not finding["fixes"]
            for edited in ways_to_follow(finding, files):
                seen[finding["rule"]] += 1
                seen["in a lock"] += any(file == finding["file"] for file, _ in locks_in(files))
                after = set(map(identity, lint_without_advice(edited)))
                if identity(finding) in after:
                    yield "it stays", seed, finding
                if after - set(map(identity, findings)):
                    yield "it adds one", seed, finding
                if locks_in(edited) != locks_in(files):
                    yield "it splits a lock", seed, finding


@pytest.mark.parametrize(
    "seeds", [range(50), pytest.param(range(50, 1000), marks=pytest.mark.slow)], ids=["a few", "many"]
)
def test_all_advice_works_as_given(seeds):
    seen = Counter()

    assert list(harms(seeds, seen)) == []

    assert {rule for rule in Rule if not seen[rule]} == {Rule.HELM_HOOK}
    assert seen["in a lock"]
    assert seen["without a fix"] < seen["findings"] / 5


def test_advice_that_was_not_tried_does_each_kind_of_harm(monkeypatch):
    monkeypatch.setattr(Judge, "_works", lambda *_: True)
    missing = {"it stays", "it adds one", "it splits a lock"}

    for harm, _, _ in harms(range(60), Counter()):
        if not (missing := missing - {harm}):
            break

    assert not missing
