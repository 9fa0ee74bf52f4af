"""Where the promise ends once admission strips the gate, as docs/reliability.md lists it. Nothing else is excused."""


def is_unstoppable(origin):
    """A late or second pod starts before anyone hears of it. All that an operator can do is to delete it."""
    return origin.stripped and origin.extra


def vanished_unrecorded(after, kubelet):
    """It started and was gone before any pod of its job was recorded, so the next one passes for the first."""
    if not (kubelet.origin.stripped and kubelet.gone_at):
        return False
    return all(time > kubelet.gone_at for time in after.recorded_pods(kubelet.origin).values())


def came_too_late(after, origin):
    """It was made after a live list had let its job end without a pod. Its group still has to wait for it."""
    since = after.launches.get(origin.job_name, 0.0)
    was_listed = any(since < time < origin.born for time in after.api.listings.get(origin.run_uid, ()))
    return origin.stripped and was_listed and not after.recorded_pods(origin)
