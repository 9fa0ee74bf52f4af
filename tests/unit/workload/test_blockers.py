from onelane.api.objects import Event
from onelane.workload.blockers import Severity, events_blocker


def test_a_warning_is_over_once_the_image_is_being_pulled():
    warning, pulling = Event("FailedCreatePodSandBox", "no address yet"), Event("Pulling", "a large image")
    assert events_blocker([pulling, warning]) is None
    assert events_blocker([warning, pulling]).severity is Severity.FAULT
