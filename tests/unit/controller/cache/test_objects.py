from onelane.api.objects import Object
from onelane.controller.cache.objects import ObjectCache


def version(number, uid="first"):
    return Object(namespace="ci", name="run", uid=uid, version=number)


def cache_with(item):
    cache = ObjectCache()
    cache.put(item)
    return cache


def test_an_older_version_is_not_newer():
    cache = cache_with(version(5))
    assert [cache.is_newer(version(number)) for number in (4, 5, 6)] == [False, False, True]


def test_a_late_event_does_not_bring_back_what_is_gone():
    cache = cache_with(version(5))
    cache.drop(version(5), for_good=True)
    assert not cache.is_newer(version(9))
    assert cache.is_newer(version(10, uid="second"))


def test_an_object_that_left_the_watch_can_return():
    cache = cache_with(version(5))
    cache.drop(version(7), for_good=False)
    assert [cache.is_newer(version(number)) for number in (6, 8)] == [False, True]


def test_a_late_delete_spares_the_successor_of_the_same_name():
    cache = cache_with(version(9, uid="second"))
    cache.drop(version(7), for_good=True)
    assert list(cache.items.values()) == [version(9, uid="second")]


def test_a_live_read_brings_back_what_only_left_the_watch():
    for for_good in (False, True):
        cache = cache_with(version(5))
        cache.drop(version(7), for_good=for_good)
        cache.readmit(version(5))
        assert cache.is_newer(version(5)) is not for_good
