"""The layer check, which `make lint` runs, reports each kind of violation."""

import subprocess

import pytest

from pistub.devtools import references
from pistub.devtools.layers import LayerTable, find_violations
from pistub.devtools.references import Reference

pytestmark = pytest.mark.quick

TABLE = LayerTable(
    rows=[["port"], ["arch"], ["core"], ["features/*"]],
    exceptions=[["features/uart", "features/traps"]],
    portable=["port", "core", "features"],
    gdb_importers=["features"],
)


def check(*found):
    return find_violations(TABLE, [Reference(*each) for each in found], {"cpu_run"})


def test_downward_references_and_exceptions_are_allowed():
    assert not check(
        ("core/run.c", "port/cpu.h"),
        ("core/run.c", "core/run.h"),
        ("core/run.c", "arch/run.c", "cpu_run"),
        ("features/uart/uart.c", "features/traps/traps.h"),
        ("features/view/view.py", "gdb"),
    )


@pytest.mark.parametrize(
    "reference, expected",
    [
        (
            ("arch/run.c", "core/run.c", "resume"),
            "core is not in a lower layer than arch",
        ),
        (("features/a/a.c", "features/b/b.h"), "features/b is not in a lower layer"),
        (("features/traps/a.c", "features/uart/b.h"), "is not in a lower layer"),
        (("core/run.c", "arch/mmu.c", "mmu_map"), "only what stub/port declares"),
        (("core/run.c", "arch/mmu.h"), "only what stub/port declares"),
        (("other/new.c", "port/cpu.h"), "layers.toml lacks other/new.c"),
        (("core/run.py", "gdb"), "may import it"),
    ],
)
def test_a_forbidden_reference_is_reported(reference, expected):
    [violation] = check(reference)
    assert violation.startswith(reference[0]) and expected in violation


def test_a_cycle_through_a_header_and_a_symbol_is_reported():
    [violation] = check(("core/a.c", "core/b.h"), ("core/b.c", "core/a.c", "a_run"))
    assert "core/a.c uses core/b.h" in violation
    assert "core/b.c uses a_run in core/a.c" in violation


def test_includes_and_symbols_are_found(tmp_path):
    (tmp_path / "stub").mkdir()
    (tmp_path / "stub/b.h").write_text("int run(void);\n")
    (tmp_path / "a.c").write_text('#include "b.h"\nint main(void) { return run(); }\n')
    (tmp_path / "b.c").write_text("int run(void) { return 0; }\n")
    subprocess.run(["gcc", "-Istub", "-c", "a.c", "b.c"], cwd=tmp_path, check=True)
    objects = {"a.c": tmp_path / "a.o", "b.c": tmp_path / "b.o"}
    assert [*references.find_includes(tmp_path, objects)] == [("a.c", "stub/b.h", "")]
    assert [*references.find_symbol_references(objects)] == [("a.c", "b.c", "run")]


def test_imports_inside_functions_are_found(tmp_path):
    sources = {
        "host/p/a.py": "import gdb.unwinder\ndef load():\n    from p import b\n",
        "host/p/b.py": "import os\nfrom p.a import load\n",
    }
    (tmp_path / "host/p").mkdir(parents=True)
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    assert {each[:2] for each in references.find_imports(tmp_path, sources)} == {
        ("host/p/a.py", "gdb"),
        ("host/p/a.py", "host/p/b.py"),
        ("host/p/b.py", "host/p/a.py"),
    }
