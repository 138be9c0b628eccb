"""Builds and runs the fuzz_*.c in this directory. See docs/fuzzing.md."""

import dataclasses
import subprocess
import tempfile
from pathlib import Path

from harness import build, unit

FUZZ_DIRECTORY = Path(__file__).parent
TARGETS = sorted(
    path.stem.removeprefix("fuzz_") for path in FUZZ_DIRECTORY.glob("fuzz_*.c")
)
TOOLCHAIN = unit.Toolchain(
    "fuzz", "clang -g1 -O1", f"{unit.SANITIZERS} -fsanitize=fuzzer", "framing.c"
)
# Tracing comparisons would make the targets that run the whole stub much slower.
NO_TRACING = "-fno-sanitize-coverage=trace-cmp,indirect-calls"
WHOLE_STUB_TOOLCHAIN = dataclasses.replace(
    TOOLCHAIN, stub_flags=f"{TOOLCHAIN.stub_flags} {NO_TRACING}"
)


def read_known_inputs(name):
    """Returns the seeds and past findings: one on each line, with Python's escapes."""
    lines = (FUZZ_DIRECTORY / f"{name}.inputs").read_text().splitlines()
    return [
        line.encode().decode("unicode_escape").encode("latin-1")
        for line in lines
        if line and not line.startswith("//")
    ]


def run_fuzzer(name, run_count, seed, **options):
    """Tries the known inputs, then mutations of them. Returns the CompletedProcess."""
    source = FUZZ_DIRECTORY / f"fuzz_{name}.c"
    is_whole_stub = unit.read_directive(source, "Links") is None
    program = (WHOLE_STUB_TOOLCHAIN if is_whole_stub else TOOLCHAIN).build_program(
        source
    )
    with tempfile.TemporaryDirectory() as corpus:
        for index, data in enumerate(read_known_inputs(name)):
            Path(corpus, str(index)).write_bytes(data)
        command = [
            *(program, corpus, f"-runs={run_count}", f"-seed={seed}"),
            *("-timeout=20", f"-artifact_prefix={build.OUTPUT}/{name}-"),
            *(unit.read_directive(source, "Options") or []),
        ]
        return subprocess.run(command, **options)
