"""LLDB, GDB/MI as VS Code drives it, and what newer GDBs send."""

import json
import re
import shutil
import subprocess

import pytest

from harness import TIMEOUT_SECONDS, build, wait_until
from harness.client import PacketClient
from harness.debugger import make_gdb_command
from harness.process import InteractiveProcess
from pistub import ROOT

LAUNCH_JSON = ROOT / "docs" / "vscode" / "launch.json"
INSTALLED_ROOT = "/usr/local/lib/pistub"


@pytest.fixture
def elf(program):
    return program("clients.c", flags=["-O0"])


def wait_until_running(pi, elf):
    address = build.get_symbol_address(elf, "iterations")
    before = pi.read_word(address)
    # The start-up code clears the variable first.
    wait_until(lambda: pi.read_word(address) not in (before, 0), "the program to run")


class GdbMi(InteractiveProcess):
    """A GDB that is driven through GDB/MI, as an IDE drives it."""

    def __init__(self, *arguments):
        super().__init__(["gdb-multiarch", "-nx", "--interpreter=mi", *arguments])
        self._stop_records = []

    def send_command(self, command):
        """Returns the result record, which must not be an error."""
        return self.send_commands(command)

    def send_commands(self, *commands):
        """Sends all before it reads any result. Returns the last result record."""
        for command in commands:
            if not command.startswith("-"):
                command = f"-interpreter-exec console {json.dumps(command)}"
            self.type(command + "\n")
        for command in commands:
            while not (line := self._read_line()).startswith("^"):
                pass
            assert not line.startswith("^error"), f"{command}: {line}"
        return line

    def discard_stops(self):
        self._stop_records.clear()

    def wait_for_stop(self):
        while not self._stop_records:
            self._read_line()
        return self._stop_records.pop(0)

    def run_to_stop(self, command):
        self.send_command(command)
        return self.wait_for_stop()

    def evaluate(self, expression):
        result = self.send_command(f"-data-evaluate-expression {expression}")
        return re.search(r'value="(.*)"', result)[1]

    def _read_line(self):
        line = self.expect("\n")
        print(line, end="")  # pytest shows it if the test fails
        if line.startswith("*stopped"):
            self._stop_records.append(line)
        return line


def get_launch_commands(configuration):
    """Returns what VS Code's C/C++ extension sends for a configuration."""

    def get_texts(key):
        return [command["text"] for command in configuration.get(key, ())]

    default_commands = [
        f'-environment-cd "{configuration["cwd"]}"',
        f'-file-exec-and-symbols "{configuration["program"]}"',
        "-break-insert -f main",
        f"-target-select remote {configuration['miDebuggerServerAddress']}",
        *get_texts("postRemoteConnectCommands"),
    ]
    return [
        "-gdb-set mi-async on",
        *get_texts("setupCommands"),
        "set pagination off",
        "-gdb-set auto-solib-add on",
        *(get_texts("customLaunchSetupCommands") or default_commands),
    ]


def read_configuration(extension, index, pi, elf, tmp_path):
    """Makes a project of elf. Returns one of the extension's configurations for it."""
    directory = tmp_path / "my project"
    directory.mkdir()
    shutil.copy(elf, directory / "kernel.elf")
    text = LAUNCH_JSON.read_text().replace("${workspaceFolder}", str(directory))
    text = text.replace("${input:port}", pi.port).replace(INSTALLED_ROOT, str(ROOT))
    configurations = json.loads(text)["configurations"]
    return [each for each in configurations if each["type"] == extension][index]


@pytest.mark.parametrize("index", [0, 1], ids=["helper", "stock"])
@pytest.mark.quick("pi1")
def test_vs_code_launches_steps_and_pauses(pi, elf, index, tmp_path, cleanup):
    configuration = read_configuration("cppdbg", index, pi, elf, tmp_path)
    # Without it, Pause signals a process of the host's and never reaches GDB.
    assert configuration["miDebuggerServerAddress"]

    mi = cleanup(GdbMi())
    for command in get_launch_commands(configuration):
        mi.send_command(command)
    assert "reason=" not in mi.wait_for_stop()  # which is what stopAtConnect waits for
    assert 'func="_start"' in mi.send_command("-stack-list-frames 0 1000")
    mi.send_command("-break-delete")  # the extension's own, on main

    mi.send_command("-break-insert -f add")
    assert 'reason="breakpoint-hit"' in mi.run_to_stop("-exec-continue")
    assert 'state="stopped"' in mi.send_command("-thread-info")
    frames = mi.send_command("-stack-list-frames 0 1000")
    assert re.findall(r'func="(\w+)"', frames) == ["add", "main"]
    assert 'reason="end-stepping-range"' in mi.run_to_stop("-exec-next")
    variables = mi.send_command("-stack-list-variables 2")
    assert 'name="sum",type="unsigned int",value="5"' in variables
    mi.send_command('-var-create sum * "sum"')
    mi.send_command("-var-assign sum 7")
    assert 'number="0",value="0x' in mi.send_command("-data-list-register-values x")
    assert 'return-value="7"' in mi.run_to_stop("-exec-finish")
    mi.send_command("-break-watch total")
    assert 'new="7"' in mi.run_to_stop("-exec-continue")
    mi.send_command("-break-delete")

    for _ in range(2):
        mi.send_command("-exec-continue")
        wait_until_running(pi, elf)
        assert 'signal-name="SIGINT"' in mi.run_to_stop("-exec-interrupt")
        address = build.get_symbol_address(elf, "iterations")
        assert int(mi.evaluate("iterations")) == pi.read_word(address)
    mi.send_command("kill")  # the Stop button
    mi.send_command("-gdb-exit")
    assert mi.process.wait(TIMEOUT_SECONDS) == 0


def launch_cortex_debug(configuration):
    """Starts GDB, and sends what Cortex-Debug 1.13 sends for an external server."""
    assert configuration["servertype"] == "external"
    mi = GdbMi("-q", "--interpreter=mi2", *configuration["debuggerArgs"])
    mi.send_command("-gdb-version")
    mi.send_commands(
        "-gdb-set mi-async on",
        "set print demangle on",
        "set print asm-demangle on",
        "-enable-pretty-printing",
        "set output-radix 0xa",
        "set input-radix 0xa",
        f'-file-exec-and-symbols "{configuration["executable"]}"',
    )
    default_commands = ["monitor reset halt", "-target-download", "monitor reset halt"]
    mi.send_commands(
        f"-target-select extended-remote {configuration['gdbTarget']}",
        *configuration.get("preLaunchCommands", ()),
        *configuration.get("overrideLaunchCommands", default_commands),
        *configuration.get("postLaunchCommands", ()),
    )
    return mi


def run_to_entry_point(mi, configuration):
    assert 'func="_start"' in mi.send_command("-stack-list-frames --thread 1 0 19")
    mi.discard_stops()
    mi.send_command(f"-break-insert -t --function {configuration['runToEntryPoint']}")
    assert 'func="main"' in mi.run_to_stop("-exec-continue --all")
    assert mi.evaluate("iterations") == "0"


def assert_cortex_debug_session(pi, elf, configuration, cleanup):
    mi = cleanup(launch_cortex_debug(configuration))
    run_to_entry_point(mi, configuration)

    mi.send_command("-exec-continue --thread 1")
    wait_until_running(pi, elf)
    assert 'signal-name="SIGINT"' in mi.run_to_stop("-exec-interrupt")
    assert 'current-thread-id="1"' in mi.send_command("-thread-list-ids")
    assert 'func="main"' in mi.send_command("-thread-info 1")
    names = re.findall(r'"(\w*)"', mi.send_command("-data-list-register-names"))
    mi.send_command("-stack-select-frame --thread 1 0")
    values = mi.send_command("-data-list-register-values N")
    assert re.search(rf'number="{names.index("pc")}",value="0x\w+ <main\+', values)

    mi.send_command("monitor reset halt")  # the Reset button
    for command in configuration.get("postResetCommands", ()):
        mi.send_command(command)
    run_to_entry_point(mi, configuration)

    mi.send_commands("-break-delete", "-target-disconnect", "-gdb-exit")  # Stop
    assert mi.process.wait(TIMEOUT_SECONDS) == 0


@pytest.mark.boards("pi1")
@pytest.mark.parametrize("index", [0, 1], ids=["helper", "stock"])
def test_cortex_debug_launches_pauses_and_resets(pi, elf, index, tmp_path, cleanup):
    configuration = read_configuration("cortex-debug", index, pi, elf, tmp_path)
    assert_cortex_debug_session(pi, elf, configuration, cleanup)


@pytest.mark.extended
@pytest.mark.parametrize("index", [0, 1], ids=["helper", "stock"])
def test_cortex_debug_restarts(pi, elf, index, tmp_path, cleanup):
    configuration = read_configuration("cortex-debug", index, pi, elf, tmp_path)
    for _ in range(2):  # Restart is Stop, followed by a new session
        assert_cortex_debug_session(pi, elf, configuration, cleanup)


OPENOCD_SCRIPT = """\
{connect}
monitor halt
monitor reset init
monitor arm semihosting enable
load
monitor reset halt
break add
continue
monitor halt
info symbol $pc
monitor reset {mode}
{flush}
info symbol $pc
continue
monitor reset run
"""


@pytest.mark.boards("pi1", "pi4")
@pytest.mark.parametrize(
    "helper, mode",
    [(True, "run"), (False, "halt")]
    + [pytest.param(True, "init", marks=pytest.mark.extended)],
)
def test_an_openocd_script_runs_to_its_end(pi, elf, helper, mode, tmp_path):
    script = tmp_path / "openocd.gdb"
    connect = "rpi connect" if helper else "target extended-remote"
    flush = "" if helper else "maintenance flush register-cache"
    script.write_text(
        OPENOCD_SCRIPT.format(connect=f"{connect} {pi.port}", mode=mode, flush=flush)
    )
    command = [*make_gdb_command(elf, helper), "-batch", "-x", script]
    output = subprocess.check_output(command, text=True, timeout=TIMEOUT_SECONDS)
    assert re.findall(r"(?m)^(\w+).* in section", output) == ["add", "_start"]
    assert output.count("Breakpoint 1, add") == 2
    wait_until_running(pi, elf)  # GDB has detached


@pytest.mark.extended
@pytest.mark.boards("pi1")
@pytest.mark.parametrize("flush", ["echo", "maintenance flush register-cache"])
def test_load_after_a_reset_in_thumb_code_has_the_initial_cpsr(debug, program, flush):
    gdb = debug(program("clients.c", flags=["-mthumb"]))
    gdb.run("maintenance flush register-cache")
    expected = gdb.evaluate_integer("$cpsr")
    gdb.run("break main", "continue", "set $cpsr = $cpsr | 0xf0000000")
    gdb.run("monitor reset halt", flush, "load", "maintenance flush register-cache")
    assert gdb.evaluate_integer("$cpsr") == expected


def make_lldb_command(pi, elf, *commands):
    commands = [
        "settings set target.process.disable-memory-cache true",
        f"process connect --plugin gdb-remote serial://{pi.port}?baud=115200",
        "target modules load --load --set-pc-to-entry --slide 0",
        *commands,
    ]
    options = [word for command in commands for word in ("-o", command)]
    return ["lldb", "--no-lldbinit", elf, *options]


def run_lldb(pi, elf, *commands):
    """Connects and loads. Returns what each command then printed."""
    command = [*make_lldb_command(pi, elf, *commands), "--batch"]
    output = subprocess.check_output(
        command, input="", text=True, timeout=TIMEOUT_SECONDS
    )
    print(output)
    return output.split("(lldb) ")[-len(commands) :]


@pytest.mark.quick("pi3")
def test_lldb_loads_breaks_steps_and_detaches(pi, elf):
    registers, _, stop, frames, step, _, local, _, out, _, watched, _, _ = run_lldb(
        pi,
        elf,
        "register read pc cpsr",
        "breakpoint set --name add",
        "continue",
        "thread backtrace",
        "thread step-inst",
        "next",
        "frame variable sum",
        "expression sum = 7",
        "finish",
        "watchpoint set variable total",
        "continue",
        "watchpoint delete 1",
        "detach",
    )
    assert re.search(r"pc = 0x\w+ +\S+`_start\b.*\n +cpsr = 0x", registers)
    assert "stop reason = breakpoint 1.1" in stop
    assert re.findall(r"frame #\d: .*`(\w+)", frames) == ["add", "main", "_start"]
    assert "add(left=2, right=3)" in frames
    assert "stop reason = instruction step into" in step
    assert "sum = 5" in local
    assert "stop reason = step out" in out and "`main" in out
    assert "new value: 7" in watched
    wait_until_running(pi, elf)
    assert pi.read_word(build.get_symbol_address(elf, "total")) == 7


@pytest.mark.boards("pi1")
def test_lldb_starts_at_the_entry_after_loading_the_elf_headers(pi, program):
    elf = program("clients.c", flags=["-Wl,-z,max-page-size=0x10000"])
    first_word, registers = run_lldb(pi, elf, "x/wx 0", "register read pc")
    assert "0x464c457f" in first_word and "`_start" in registers


def replay_boot_output(pi, boot_count):
    """Precedes the next output with that of boot_count boots, as if it were unread."""
    unread = bytearray(pi.capture.received * boot_count)

    def delay_until_first_reply(data):
        """One read then returns all of it, which is the worst case for LLDB."""
        unread.extend(data)
        if not re.search(rb"#..\Z|#\w{8}\Z", unread):
            return b""
        pi.capture.corrupt_to_host = bytes
        return bytes(unread)

    pi.capture.corrupt_to_host = delay_until_first_reply


@pytest.mark.boards("pi1")
@pytest.mark.parametrize("boot_count", [1, pytest.param(3, marks=pytest.mark.extended)])
def test_lldb_connects_with_boot_output_unread(pi, elf, boot_count):
    replay_boot_output(pi, boot_count)
    _, stop = run_lldb(pi, elf, "breakpoint set --name add", "continue")
    assert "add(left=2, right=3)" in stop


@pytest.mark.extended
@pytest.mark.boards("pi1")
@pytest.mark.parametrize("helper", [True, False], ids=["helper", "stock"])
def test_gdb_connects_with_boot_output_unread(pi, elf, helper, open_gdb):
    replay_boot_output(pi, 2)
    gdb = open_gdb(elf, helper)
    assert "error" not in gdb.connect(pi)
    assert "add (left=2, right=3)" in gdb.run("load", "break add", "continue")


def test_lldb_interrupts_and_kills(pi, elf):
    with InteractiveProcess(make_lldb_command(pi, elf)) as process:
        process.type("continue\n")
        process.expect("resuming")
        wait_until_running(pi, elf)
        process.type("process interrupt\n")
        process.expect(r"signal SIGINT\n.*`main")
        process.type("kill\n")
        process.expect(r"exited with status = 9 \S+ (killed)?\n")


# As GDB 16 sends it.
NEW_FEATURES = (
    "qSupported:multiprocess+;swbreak+;hwbreak+;qRelocInsn+;fork-events+;"
    "vfork-events+;exec-events+;vContSupported+;QThreadEvents+;QThreadOptions+;"
    "no-resumed+;memory-tagging+;xmlRegisters=i386;error-message+"
)


def test_packets_of_gdb_16(board, client):
    assert "binary-upload+" in client.send_request(NEW_FEATURES).split(";")
    for unknown in ("QThreadOptions;0", "qIsAddressTagged:8000", "qExecAndArgs"):
        assert client.send_request(unknown) == ""

    address = b"%x" % (board.load_address + 0x100000)
    data = bytes(range(256)) + b"}" * 9 + b"\0" * 200
    assert client.send_request(b"X%s,%x:%s" % (address, len(data), data)) == b"OK"
    assert client.send_request(b"x%s,%x" % (address, len(data))) == b"b" + data
    assert client.send_request("xdead0000,4").startswith("E")
    # OK would make LLDB expect its own reply format.
    assert client.send_request("x0,0") == "b"


@pytest.mark.boards("pi1")
def test_gdb_16_reads_with_x_during_a_file_call(debug, program, cleanup):
    gdb = debug(program("semihost_raw.c"))
    gdb.run("disconnect")
    client = cleanup(PacketClient(gdb.pi.port))
    client.send_packet(b"c")
    while not client.read_reply().startswith(b"F"):
        pass
    assert client.send_request("x8000,4").startswith("b")
    assert client.send_request("F0") != ""  # the call is still open
