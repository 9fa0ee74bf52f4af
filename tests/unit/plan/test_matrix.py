import pytest

from onelane.api.fields import InvalidSpec
from onelane.plan.matrix import expand


def test_keys_combine_in_alphabetical_order_and_values_as_written():
    legs = expand({"zone": ["b", "a"], "arch": ["x86", "arm"]}, "matrix")

    assert [(leg["arch"], leg["zone"]) for leg in legs] == [("x86", "b"), ("x86", "a"), ("arm", "b"), ("arm", "a")]


def test_include_extends_the_legs_that_it_fits_and_otherwise_adds_one():
    include = [{"gpu": 0}, {"model": "large", "gpu": 8}, {"model": "tiny"}, {"model": "tiny", "gpu": 1}]

    assert expand({"model": ["small", "large"], "include": include}, "matrix") == [
        {"model": "small", "gpu": 0},
        {"model": "large", "gpu": 8},
        {"model": "tiny"},
        {"model": "tiny", "gpu": 1},
    ]


def test_include_alone_is_a_list_of_legs():
    assert expand({"include": [{"a": 1}, {"b": 2}]}, "matrix") == [{"a": 1}, {"b": 2}]


def test_exclude_matches_on_the_keys_that_it_names_and_comes_before_include():
    databases = [{"name": "pg", "port": 1}, {"name": "my", "port": 2}]
    matrix = {"db": databases, "n": [1, 2], "exclude": [{"db": {"name": "PG"}}, {"n": "2"}], "include": [{"n": 2}]}

    assert expand(matrix, "matrix") == [{"db": databases[1], "n": 1}, {"n": 2}]


def test_exclude_may_bring_a_large_product_under_the_limit():
    off_diagonal = [{"a": a, "b": b} for a in range(20) for b in range(20) if a != b]

    assert len(expand({"a": list(range(20)), "b": list(range(20)), "exclude": off_diagonal}, "matrix")) == 20


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ('{"a": [1]}', "matrix: must be an object of lists; fromJSON"),
        ({"a": []}, "matrix.a: must be a list with at least one value"),
        ({"a": "x"}, "matrix.a: must be a list"),
        ({"a": [1], "include": ["x"]}, "matrix.include: must be a list of objects"),
        ({"a": [1], "exclude": [{"b": 1}]}, "matrix.exclude[0]: 'b' is not a key"),
        ({"a": [1], "exclude": [{"a": 1}]}, "matrix: it gives no legs"),
        ({"a": list(range(256)), "include": [{"a": -1}]}, "matrix: it gives more than 256 legs"),
        ({name: list(range(1000)) for name in "abcdefgh"}, "matrix: it gives more than 256 legs"),
        ({"a": ["x" * 1000], "b": list(range(200))}, "matrix: the values of a run's matrix legs"),
        ({"a": [[["x" * 1000] * 10_000] * 10_000]}, "matrix: the values of a run's matrix legs"),
        ({"a": [{"\ud800": 1}]}, "matrix: a value is not valid Unicode"),
        *[({"a": [[number]]}, "matrix: a number does not fit") for number in (float("inf"), float("nan"), 2**63)],
    ],
)
def test_a_bad_matrix_is_refused(matrix, message):
    with pytest.raises(InvalidSpec) as refusal:
        expand(matrix, "matrix")

    assert str(refusal.value).startswith(message)
