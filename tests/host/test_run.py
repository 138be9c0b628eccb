"""`pistub run`, as a shell, cargo or CI starts it."""

import random
import re
import signal
import subprocess
from subprocess import DEVNULL, PIPE, STDOUT

import pytest

from harness import TIMEOUT_SECONDS, build, wait_until
from harness.pi import Pi
from pistub import ROOT

ALL_BYTES = bytes(range(256))
RUN = [ROOT / "pistub", "run"]
BOTH_BACK_ENDS = pytest.mark.boards("pi1", "pi3")


@pytest.fixture
def elf(program):
    return program("unattended.c")


@pytest.fixture
def start(board, elf, tmp_path):
    """start(*words) returns the process, on an emulator unless words has --port."""
    processes = []
    temporary_directory = tmp_path / "temporary files"
    temporary_directory.mkdir()

    def start(*words, elf=elf, stdin=PIPE, stdout=PIPE, stderr=PIPE):
        command = ["env", f"TMPDIR={temporary_directory}", *RUN, elf]
        command += ["--board", board.name, *words]
        streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
        processes.append(subprocess.Popen(command, cwd=tmp_path, **streams))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
    # An emulator's files are deleted after its QEMU exits.
    wait_until(lambda: not list(temporary_directory.iterdir()), "QEMU to exit")


def finish(process, expected_status, stdin=None):
    """Returns (stdout, stderr)."""
    stdout, stderr = process.communicate(stdin, TIMEOUT_SECONDS)
    assert process.returncode == expected_status, stderr.decode("latin-1")
    assert b"Traceback" not in stderr and b"Python Exception" not in stderr
    return stdout, stderr


def assert_has_state(stderr, *functions):
    assert re.search(rb"(?m)^ +pc +0x\w+", stderr), stderr
    for function in functions:
        assert re.search(rb"#\d .*%s \(.*unattended\.c:\d+" % function, stderr), stderr


@pytest.mark.boards("pi1", "pi4-32")
def test_streams_arguments_and_the_status_of_main(start, elf):
    process = start("streams", "--nocapture", "a b", "--", "--port", stdin=DEVNULL)
    stdout, stderr = finish(process, 42)
    command_line = f'"{elf.name}" "streams" "--nocapture" "a b" "--port"'.encode()
    assert stdout == ALL_BYTES + command_line + ALL_BYTES + b"\xfb"
    assert stderr == b"error\0\xff"


@pytest.mark.boards("pi3", "pi4")
def test_crash_shows_the_cause_the_registers_and_a_backtrace(start):
    stdout, stderr = finish(start("crash"), 128 + signal.SIGILL)
    assert stdout == b"" and stderr.startswith(b"Undefined instruction at 0x")
    assert_has_state(stderr, b"crash", b"main")


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_messages_begin_a_line_in_a_shared_file(start):
    output, _ = start("unfinished", stderr=STDOUT).communicate(None, TIMEOUT_SECONDS)
    assert re.search(rb"(?m)^pistub: The program has accessed the ARM timer", output)
    assert b"second\nUndefined instruction" in output and b"\n\n" not in output


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_messages_leave_standard_output_unchanged(start):
    stdout, stderr = finish(start("unfinished"), 128 + signal.SIGILL)
    assert stdout == b"firstsecond"
    assert stderr.startswith(b"pistub: The program has accessed the ARM timer")


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_crash_report_of_a_raw_image_has_no_gdb_warning(start, board, elf, tmp_path):
    image = tmp_path / "my kernel.img"
    subprocess.run([board.toolchain + "objcopy", "-Obinary", elf, image], check=True)
    _, stderr = finish(start("crash", elf=image), 128 + signal.SIGILL)
    assert re.search(rb"\(SIGILL\)\.\n +[rx]0 ", stderr), stderr
    assert_has_state(stderr)


@BOTH_BACK_ENDS
def test_input_on_a_board_at_a_port(start, pi):
    def run_scenario(name, expected_status, stdin=b""):
        return finish(start(name, "--port", pi.port), expected_status, stdin)

    stdout, _ = run_scenario("uart", 0, b"\0\1" + ALL_BYTES)
    assert stdout == ALL_BYTES
    # This input fits the virtual UART's FIFO.
    assert run_scenario("semihosting", 7, b"\3\0\xfb\n") == (b">>>\3\0\xfb\n", b"")


@pytest.mark.boards("pi1")
def test_timeout_shows_where_the_program_is(start):
    _, stderr = finish(start("spin", "--timeout", "0.1"), 124)
    assert b"timed out after 0.1 s" in stderr
    assert re.search(rb"(?m)^ +pc +0x", stderr) and b"\n#0 " in stderr


@pytest.mark.boards("pi2")
def test_file_calls(start, tmp_path):
    data = random.Random(1).randbytes(5002)
    (tmp_path / "my input").write_bytes(data)
    stdout, stderr = finish(start("files"), 0)
    enoent, eacces, eperm = 2, 13, 1
    assert list(stdout) == [5, enoent, eacces, eperm]
    assert (tmp_path / "copy").read_bytes() == data[2:]
    assert b'may not use "../outside"' in stderr


@pytest.mark.parametrize(
    "words, expected_status, expected_text",
    [
        ([], 2, "required: ELF"),
        (["a.elf", "--timout", "5"], 2, "use --timeout"),
        (["a.elf", "--timeout", "nan"], 2, "not a positive number"),
        (["--", "missing.elf", "--timeout"], 125, "missing.elf: No such file"),
    ],
)
def test_bad_command_line(words, expected_status, expected_text):
    result = subprocess.run([*RUN, *words], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (expected_status, "")
    assert expected_text in result.stderr


@pytest.mark.extended
@pytest.mark.parametrize(
    "scenario, expected_status, expected_text",
    [
        ("break", 128 + signal.SIGTRAP, b"stopped at a breakpoint"),
        ("abort", 128 + signal.SIGABRT, b"aborted"),
        ("halt", 122, b"main did not return"),
    ],
)
@BOTH_BACK_ENDS
def test_other_failures(start, scenario, expected_status, expected_text):
    _, stderr = finish(start(scenario), expected_status)
    assert expected_text in stderr
    assert_has_state(stderr)


@pytest.mark.extended
def test_watchdog_reboot(start):
    assert b"rebooted" in finish(start("reboot"), 123)[1]


@pytest.mark.extended
@BOTH_BACK_ENDS
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_stops_the_program(start, number):
    process = start("spin")
    assert process.stdout.readline() == b"spinning\n"
    process.send_signal(number)
    assert_has_state(finish(process, 128 + number)[1], b"spin")


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_signal_ends_a_read_that_waits_for_input(start):
    process = start("semihosting")
    assert process.stdout.read(3) == b">>>"
    process.send_signal(signal.SIGINT)
    assert process.wait(TIMEOUT_SECONDS) == 128 + signal.SIGINT
    assert_has_state(process.stderr.read(), b"main")


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_closed_pipe_ends_the_run_silently(start):
    process = start("flood")
    assert process.stdout.read(256) == ALL_BYTES
    process.stdout.close()
    assert process.wait(TIMEOUT_SECONDS) == 128 + signal.SIGPIPE
    assert process.stderr.read() == b""


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_program_is_stopped_for_a_slow_reader(start, pi):
    process = start("blocks", "--port", pi.port)
    pi.expect(rb"\xfb[A-Z]T02")
    expected = b"".join((ALL_BYTES * 17)[block:][:4096] for block in range(64))
    assert finish(process, 0) == (expected, b"")


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_endless_input(start):
    with subprocess.Popen(["yes"], stdout=PIPE) as yes:
        stdout, _ = finish(start("uart", stdin=yes.stdout), 0)
        yes.kill()
    assert stdout == (b"y\n" * 2000)[: int.from_bytes(b"y\n", "little")]


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_long_input_for_semihosting(start):
    data = random.Random(2).randbytes(20_000)
    assert finish(start("semihosting"), 7, data) == (b">>>" + data, b"")


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_board_that_ignores_ctrl_c_is_lost(start, pi):
    process = start("spin", "--port", pi.port)
    assert process.stdout.readline() == b"spinning\n"
    pi.capture.corrupt_to_board = lambda data: b""
    process.send_signal(signal.SIGINT)
    assert b"does not respond" in finish(process, 125)[1]


@pytest.mark.extended
@pytest.mark.boards("pi1")
def test_unplugged_adapter(start, board):
    with Pi(board, build.make_image(board, build.make_kernel(board))) as pi:
        process = start("spin", "--port", pi.port)
        assert process.stdout.readline() == b"spinning\n"
    assert b"connection is lost" in finish(process, 125)[1]


@pytest.mark.extended
@pytest.mark.boards("pi1")
def test_closed_standard_streams(elf):
    command = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *RUN, elf, "semihosting"]
    assert subprocess.run(command, timeout=TIMEOUT_SECONDS).returncode == 7


@pytest.mark.extended
@BOTH_BACK_ENDS
def test_void_main_exits_with_zero(start, program, tmp_path):
    source = tmp_path / "void main.c"
    source.write_text(
        "__attribute__((noipa)) int get_five(void) { return 5; }\n"
        "void main(void) { get_five(); }\n"
    )
    elf = program(source, flags=["-Wno-main"])
    assert finish(start(elf=elf), 0) == (b"", b"")
