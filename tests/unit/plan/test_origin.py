import pytest

from onelane.api import names
from onelane.plan.origin import origin_of


@pytest.mark.parametrize("workflow", [None, "it's", 'é"\n', "w" * 1000])
@pytest.mark.parametrize("ref", [None, "", "refs/heads/main", "r" * 1000])
def test_a_lineage_is_the_hash_that_ledgers_store(workflow, ref):
    spec = {"workflow": workflow, "github": {"ref": ref}, "jobs": {"a": {"concurrency": "g"}, "b": {}}}
    assert origin_of(spec, None).lineages == {"a": names.digest(repr((workflow, ref, "a")), 12)}


@pytest.mark.parametrize("junk", [None, 1, "text", [1], {"a": 1}])
def test_a_spec_of_any_shape_has_an_origin(junk):
    origin = origin_of({"github": junk, "jobs": junk}, "deploy-")
    assert (origin.workflow, origin.commit, origin.lineages) == ("deploy", None, {})
