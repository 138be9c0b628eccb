"""Waits for a condition, so that no test sleeps for a fixed time."""

import time

TIMEOUT_SECONDS = 60  # only a failing test waits this long
POLL_SECONDS = 0.003


def wait_until(condition, description="the condition", timeout=TIMEOUT_SECONDS):
    """Returns the condition's first true value. `description` may be a function."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            text = description() if callable(description) else description
            raise TimeoutError(f"waited {timeout} s for {text}")
        time.sleep(POLL_SECONDS)
    return value
