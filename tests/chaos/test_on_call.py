import random

import pytest

from hack.harness.journal import Journal
from onelane.kube.kinds import GROUPS
from tests.chaos.faults import Faults
from tests.chaos.namespaces import Namespaces
from tests.chaos.on_call import OnCall


@pytest.mark.slow
def test_a_resume_that_finds_no_group_is_excused_only_if_the_storm_deleted_it(own_cluster, tmp_path):
    journal, dice, resumes = Journal(own_cluster, "chaos"), random.Random(0), []
    namespaces = Namespaces(own_cluster, 1, journal)
    faults = Faults(namespaces, [], None, None, dice, journal)
    on_call = OnCall(own_cluster, namespaces, dice, lambda _, end: resumes.append(end), tmp_path / "on-call.log")

    def failures_after(delete):
        namespaces.declare()
        on_call.pause("chaos-0/group-0")
        delete()
        resumes.pop()()
        return on_call.failures

    assert failures_after(faults.delete_group) == []
    (failure,) = failures_after(lambda: namespaces.spaces[0].delete("group-0", GROUPS))
    assert "has no group 'group-0'" in failure
