"""Measures the stub's stack usage from the bytes of its stack that change."""

import os

from harness import build
from harness.client import PacketClient
from pistub.elf import ElfImage


class StackMonitor:
    def __init__(self, pi):
        stub = ElfImage(build.make_kernel(pi.board).with_name("stub.elf"))
        with PacketClient(pi.port) as client:
            relocation_base = client.read_stub_info().stub_range.start
        bottom = stub.get_symbol_address("stub_stack")
        self.size = stub.get_symbol_address("stub_stack_top") - bottom
        self._pi = pi
        self._address = bottom - stub.get_load_blocks()[0].address + relocation_base
        self._initial_contents = pi.read_ram(self._address, self.size)

    def get_max_depth(self):
        """Returns the most bytes that were in use since this object was created."""
        contents = self._pi.read_ram(self._address, self.size)
        return self.size - len(os.path.commonprefix([self._initial_contents, contents]))
