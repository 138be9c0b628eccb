"""What the tests share. docs/testing.md describes it."""

from harness.timeouts import TIMEOUT_SECONDS, wait_until

__all__ = ["TIMEOUT_SECONDS", "wait_until"]
