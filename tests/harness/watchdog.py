"""A pytest plugin that completes pytest-timeout: no process outlives its test.

pytest-timeout raises an exception in the test, so fixtures close as usual. That
misses grandchild processes, a hang inside a C library, and a hang in the teardown.
"""

import contextlib
import faulthandler
import os
import signal
import sys
import threading
import uuid
from pathlib import Path

import pytest

GRACE_FRACTION = 0.5  # of the timeout: the time allowed for the teardown after it
TIMER_KEY = pytest.StashKey[threading.Timer]()
# Every process that a test starts inherits this variable, even a daemon like tmux.
TAG_KEY = pytest.StashKey[str]()


def kill_tagged_processes(tag):
    """Kills each process that was started with the environment variable tag."""
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # it has exited, or is another user's
            if tag.encode() in (path / "environ").read_bytes():
                os.kill(int(path.name), signal.SIGKILL)


def abort_worker(tag):
    """pytest-xdist reports the test as failed, and starts another worker."""
    faulthandler.dump_traceback(sys.__stderr__)
    kill_tagged_processes(tag)
    os._exit(1)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item):
    tag = item.stash[TAG_KEY] = f"PISTUB_TEST_{uuid.uuid4().hex}"
    os.environ[tag] = "1"
    yield
    del os.environ[tag]
    if TIMER_KEY in item.stash:
        item.stash[TIMER_KEY].cancel()
    kill_tagged_processes(tag)


@pytest.hookimpl(hookwrapper=True)
def pytest_timeout_set_timer(item, settings):
    delay = settings.timeout * (1 + GRACE_FRACTION)
    timer = threading.Timer(delay, abort_worker, [item.stash[TAG_KEY]])
    timer.daemon = True
    timer.start()
    item.stash[TIMER_KEY] = timer
    yield
