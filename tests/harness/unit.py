"""Builds C tests for the host, and makes each tests/unit/test_*.c a pytest test.

Comment lines in a test's source change how it is built:

    // Links:     its sources and libraries, instead of the stub and the fake target
    // Features:  the stub's features, or `none`, instead of all
    // Flags:     more compiler flags
"""

import dataclasses
import functools
import re
import subprocess
import tomllib

import pytest

from harness import TIMEOUT_SECONDS, build
from pistub import ROOT

UNIT_DIRECTORY = ROOT / "tests" / "unit"
MAIN_SOURCE = ROOT / "stub" / "main.c"
COMMON_FLAGS = "-std=gnu11 -Wall -Wextra -Werror -I. -Istub -Istub/include".split()


def read_directive(source, name):
    """Returns the words on the `// name:` lines of source, or None if it has none."""
    lines = re.findall(rf"(?m)^// {name}:(.*)", source.read_text())
    return " ".join(lines).split() if lines else None


def get_portable_paths():
    layers = tomllib.loads((ROOT / "layers.toml").read_text())
    return [ROOT / name for name in layers["stub"]["portable"]]


def get_portable_sources():
    sources = []
    for path in get_portable_paths():
        sources += sorted(path.rglob("*.c")) if path.is_dir() else [path]
    return [path for path in sources if path.name != "string.c"]  # libc has those


def get_feature_flags(selected_names):
    """Returns what stub/features.mk would define. None selects every feature."""
    names = sorted(path.name for path in (ROOT / "stub" / "features").iterdir())
    return tuple(
        f"-DWITH_{name}={int(selected_names is None or name in selected_names)}"
        for name in names
    )


@functools.cache
def find_newest_header():
    directories = ("stub", "uart", "linker", "tests/unit", "tests/fuzz")
    headers = [path for each in directories for path in (ROOT / each).rglob("*.h")]
    return max(headers, key=lambda path: path.stat().st_mtime)


@dataclasses.dataclass(frozen=True)
class Toolchain:
    """One way to compile. All its programs share the objects of the stub."""

    name: str  # of its directory in build/tests
    command: str
    stub_flags: str  # added for the stub, and for every link
    support_pattern: str  # the files in tests/unit/support to link with the stub

    @functools.cache
    def compile_object(self, source, *flags):
        name = f"{self.name}/{source.relative_to(ROOT).with_suffix('')}"
        (build.OUTPUT / name).parent.mkdir(parents=True, exist_ok=True)
        command = [*self.command.split(), *COMMON_FLAGS, *flags, "-c", source]
        return build.compile_cached(name, command, [source, find_newest_header()])

    def compile_stub(self, feature_names):
        """Returns the objects of the portable stub and the fake target."""
        flags = self.stub_flags.split()
        sources = [path for path in get_portable_sources() if path != MAIN_SOURCE]
        fakes = sorted(UNIT_DIRECTORY.glob("fake_*.c"))
        fakes += sorted(UNIT_DIRECTORY.glob(f"support/{self.support_pattern}"))
        return [
            self.compile_object(MAIN_SOURCE, *flags, *get_feature_flags(feature_names)),
            *(self.compile_object(source, *flags) for source in sources),
            *(self.compile_object(source) for source in fakes),
        ]

    def build_program(self, source, *libraries):
        """Returns the executable of the test in source."""
        flags = read_directive(source, "Flags") or []
        links = read_directive(source, "Links")
        if links is None:
            objects = [self.compile_object(source, *flags)]
            objects += self.compile_stub(read_directive(source, "Features"))
        else:
            libraries += tuple(word for word in links if word.startswith("-l"))
            sources = [path for word in links for path in sorted(ROOT.glob(word))]
            flags = self.stub_flags.split() + flags
            objects = [self.compile_object(each, *flags) for each in (source, *sources)]
        command = [*self.command.split(), *self.stub_flags.split(), "-fuse-ld=lld"]
        command += [*objects, *libraries]
        return build.compile_cached(f"{self.name}/{source.stem}", command, objects)


SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"
SANITIZED = Toolchain("unit", "gcc -g1", SANITIZERS, "*.c")


def run_unit_file(source, toolchain=SANITIZED):
    """Runs the tests in source. An AssertionError names those that failed."""
    result = subprocess.run(
        [toolchain.build_program(source, "-lcmocka")],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=TIMEOUT_SECONDS,
    )
    output = result.stdout.decode(errors="replace")
    if result.returncode or "[  PASSED  ]" not in output:
        raise AssertionError(describe_failures(output) or output)


def describe_failures(output):
    """Returns the names and the last output of the tests that runner.c saw fail."""
    parts = re.split(r"(?m)^(PASSED|FAILED) (\w+)\n", output)
    failures = [
        (name, "\n".join(text.splitlines()[-60:]))
        for text, status, name in zip(parts[::3], parts[1::3], parts[2::3])
        if status == "FAILED"
    ]
    names = [", ".join(name for name, _ in failures)]
    return "\n\n".join(names + [f"---- {name}\n{text}" for name, text in failures])


class UnitFile(pytest.File):
    def collect(self):
        test = UnitTest.from_parent(self, name="cmocka")
        test.add_marker("quick")
        yield test


class UnitTest(pytest.Item):
    def runtest(self):
        run_unit_file(self.path)

    def repr_failure(self, excinfo):
        return str(excinfo.value)

    def reportinfo(self):
        return self.path, 0, self.path.name
