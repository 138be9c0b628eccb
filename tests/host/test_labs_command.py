"""`pistub lab`: copies, labs in other directories, and lab.toml."""

import re
import shutil
import subprocess

import pytest

from host.test_command import run_make, run_pistub
from pistub import ROOT
from pistub.boards import BOARDS
from pistub.course import lab as course
from pistub.elf import ElfImage
from pistub.errors import UserError

VERSION_1_FILES = {
    "Makefile": "SOURCES := ../common/start.S main.S\ninclude ../common/lab.mk\n",
    "lab.toml": 'title = "Calls, LR and the stack"\nboard = "pi1"\n',
    "main.S": "    .global main\nmain:\n    mov r0, #5\n    bx lr\n",
}


def write_files(directory, files, **options):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, **options)
    return directory


def build_lab(directory, output_directory):
    course.read_lab(directory).make_recipe(BOARDS["pi1"], output_directory).build()
    return ElfImage(output_directory / "lab.elf")


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def labs_directory(tmp_path, monkeypatch):
    """An empty labs/ of another installation, whose path needs quoting."""
    root = tmp_path / "my $tools #1"
    shutil.copytree(ROOT / "boards", root / "boards")
    shutil.copytree(ROOT / "labs" / "common", root / "labs" / "common")
    monkeypatch.setattr(course, "LABS_DIRECTORY", root / "labs")
    return root / "labs"


def test_each_copy_has_working_links_and_no_key(tmp_path):
    for number in course.list_lab_directories():
        copy = course.copy_lab(course.find_lab(number), tmp_path / number).directory
        assert not list(copy.glob("answers*"))
        assert not any(bytes(ROOT) in path.read_bytes() for path in copy.rglob("*.*"))
        worksheet = (copy / "worksheet.md").read_text()
        assert "`pistub lab .`" in worksheet and f"N={number}`" not in worksheet
        for target in re.findall(r"\]\(([^):#]+)[)#]", worksheet):
            assert (copy / target).exists(), target


def test_a_copy_is_writable_and_replaces_nothing(tmp_path):
    page = "[a](main.S) [b](answers.md#1) [c](https://example.org/a)"
    key = dict.fromkeys(["answers.md", "answers.md~", "answers/a.S", ".git/HEAD"], "")
    source = write_files(tmp_path / "lab", VERSION_1_FILES | key | {"a.md": page})
    (source / "main.S").chmod(0o444)
    copy = tmp_path / "a copy"
    assert f"lab '{copy}'\n" in run_pistub("lab", source, "--copy", copy)
    assert {path.name for path in copy.iterdir()} == {*VERSION_1_FILES, "a.md"}
    assert (copy / "a.md").read_text() == "[a](main.S) b [c](https://example.org/a)"
    assert (copy / "main.S").stat().st_mode & 0o200

    (copy / "main.S").write_text("edited")
    assert "exists already" in run_pistub("lab", source, "--copy", copy, status=1)
    assert (copy / "main.S").read_text() == "edited"
    with pytest.raises(UserError, match="inside the lab"):
        course.copy_lab(course.read_lab(source), source / "copy")


def test_plain_make_in_a_copy_names_the_command(tmp_path):
    first = course.copy_lab(course.find_lab("3"), tmp_path / "first")
    second = course.copy_lab(first, tmp_path / "second")
    result = subprocess.run(["make"], cwd=second.directory, capture_output=True)
    assert result.returncode and b"Run `pistub lab .`" in result.stderr
    assert (second.directory / "Makefile").read_text().count("$(error") == 1


@pytest.mark.parametrize("is_under_labs", [True, False])
def test_a_version_1_lab_builds(labs_directory, tmp_path, is_under_labs):
    directory = (labs_directory if is_under_labs else tmp_path / "a $b #c") / "3-calls"
    write_files(directory, VERSION_1_FILES, encoding="utf-8-sig", newline="\r\n")
    elf = build_lab(directory, tmp_path / "out $x #y")
    assert elf.get_symbol_address("_start") == 0x8000


@pytest.mark.parametrize(
    "text, message",
    [
        (b"title = ", "Invalid value"),
        (b"title = '\xe9'", "must be UTF-8"),
        (b"board = 'pi1'", "`title` is required"),
        (b"title = 3", "`title` is required"),
        (b"title = 'a'\nboard = 'pi9'", "`board` is 'pi9'"),
        (b"title = 'a'\nboard = ['pi1']", "`board` is"),
        (b"title = 'a'\nborad = 'pi1'", "did you mean `board`"),
        (b"title = 'a'\npackages = 'clang'", "`packages` is"),
        (b"title = 'a'\npackages = ['--help']", "`packages` is"),
    ],
)
def test_an_invalid_lab_file_is_named(tmp_path, text, message):
    (tmp_path / "lab.toml").write_bytes(text)
    with pytest.raises(UserError, match=f"lab.toml: .*{message}"):
        course.read_lab(tmp_path)


def test_an_invalid_lab_affects_no_other(labs_directory, capsys):
    from pistub.cli.lab import _print_labs

    write_files(labs_directory / "10-valid", VERSION_1_FILES)
    write_files(labs_directory / "9-invalid", {"lab.toml": "["})
    _print_labs()
    assert re.search(r"9 .*lab.toml.*\n 10  Calls(.*\n)*.*N=1", capsys.readouterr().out)
    assert course.find_lab("10").board.name == "pi1"


def test_labs_of_one_name_build_apart_and_show_their_errors(tmp_path, cache_directory):
    files = VERSION_1_FILES | {"main.S": "mvo r0, #5\n"}
    files["lab.toml"] += 'packages = ["no-such-package"]\n'
    for parent in "ab":
        directory = write_files(tmp_path / parent / "lab", files)
        output = run_pistub("lab", ".", cwd=directory, status=1)
        assert "main.S:1: Error" in output and "did not build" in output
        assert "does not install" in output and "no-such-package" in output
    assert len(list(cache_directory.glob("pistub/*/lab/pi1"))) == 2


def test_make_takes_the_number_as_a_goal():
    assert "There is no lab 99" in run_make("lab", "99", status=2)


def test_the_example_of_the_manual_runs_to_its_end(tmp_path):
    page = (ROOT / "docs" / "writing-labs.md").read_text()
    files = dict(re.findall(r"(?ms)^`([\w./]+)`[^\n]*:\n\n```\w*\n(.*?)^```", page))
    source = write_files(tmp_path / "my lab", files)
    commands = "stepi\nprint/x $sp\nload\nprint/x $sp\nload\ncontinue\n"
    output = run_pistub("lab", source, stdin=commands)
    assert "$1 = 0x8000\n" in output and "$2 = 0x8000\n" not in output
    assert "main returned 0." in output and "not completed" not in output

    copy = course.copy_lab(course.read_lab(source), tmp_path / "copy").directory
    shutil.copy(source / "answers" / "exercise.S", copy)
    assert build_lab(copy, tmp_path / "out").get_symbol_address("triple")
