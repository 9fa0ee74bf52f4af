from datetime import timedelta

from onelane.api.objects import Lease
from onelane.controller.storm import PAUSE, STORM_SECONDS, STORM_WRITES, StormBrake
from tests.unit.controller.tracking import NOW


def lease(version):
    return Lease(namespace="ci", name=f"lease-{version}", uid=str(version), version=version, ledger=None)


def write(brake, versions):
    for version in versions:
        brake.note_write(lease(version))


def test_only_a_storm_puts_off_a_write_and_only_of_a_lease_that_was_just_written():
    brake = StormBrake(lambda: NOW)
    write(brake, range(1, STORM_WRITES))
    assert not brake.puts_off(lease(1))
    write(brake, [STORM_WRITES])
    assert [brake.puts_off(each) for each in (lease(1), lease(1000), None)] == [True, False, False]


def test_the_pause_ends_with_the_storm():
    times = [NOW]
    write(brake := StormBrake(lambda: times[-1]), range(STORM_WRITES))
    times.append(NOW + timedelta(seconds=STORM_SECONDS + 1))
    assert not brake.puts_off(lease(1))


def test_a_storm_that_goes_on_puts_off_no_group_for_ever():
    times, put_off = [NOW], []
    write(brake := StormBrake(lambda: times[-1]), [1])
    for start, seconds in ((100, PAUSE - 1), (200, PAUSE + 1)):
        times.append(NOW + timedelta(seconds=seconds))
        write(brake, range(start, start + STORM_WRITES))
        put_off.append(brake.puts_off(lease(1)))
    assert put_off == [True, False]
