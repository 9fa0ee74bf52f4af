from onelane.api.objects import Event
from onelane.workload.obstacles import Severity, events_obstacle


def test_a_warning_is_over_once_the_image_is_being_pulled():
    warning, pulling = Event("FailedCreatePodSandBox", "no address yet"), Event("Pulling", "a large image")
    assert events_obstacle([pulling, warning]) is None
    assert events_obstacle([warning, pulling]).severity is Severity.FAULT
