"""Single steps, one packet each, none of which may be lost or repeated."""

import re

from harness import build

PROGRAM = "helper/loop.c"


def step_repeatedly(client, pi, elf, count, report=lambda step_count: None):
    """PROGRAM is loaded. Its path repeats, so the PC after each step is known."""
    size = pi.board.bits // 8
    start = build.get_symbol_address(elf, "end_iteration")
    pc_number = 15 if size == 4 else 32

    def step():
        stop = client.send_request(b"s")
        pc = re.search(rb"[;5]%x:(\w+);" % pc_number, stop)
        return int.from_bytes(bytes.fromhex(pc[1].decode()), "little")

    client.send_request(b"?")
    while step() != start:
        pass
    path = [step()]
    while path[-1] != start:
        path.append(step())
    for step_count in range(count):
        assert step() == path[step_count % len(path)], f"step {step_count}"
        report(step_count + 1)
    assert pi.read_word(build.get_symbol_address(elf, "is_corrupt")) == 0
