import time


def wait_until(condition, what, timeout=120, interval=0.1):
    """Polls `condition` and returns its first true result. `what` completes "waiting for ..."."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up after {timeout} s of waiting for {what}")
        time.sleep(interval)
    return result
