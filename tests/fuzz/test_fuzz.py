"""A short seeded run of each fuzzer, which starts with every past finding."""

import pytest

from fuzz import fuzzing

RUN_COUNT = 20_000


@pytest.mark.parametrize("name", fuzzing.TARGETS)
def test_fuzzer_finds_no_fault(name):
    result = fuzzing.run_fuzzer(name, RUN_COUNT, seed=1, capture_output=True)
    report = result.stderr.decode(errors="replace")
    assert result.returncode == 0 and f"Done {RUN_COUNT} runs" in report, report[-6000:]
