"""Forwards the user's input to the program's UART, one block for each prompt."""

import time

from pistub.client.connection import Connection
from pistub.rsp.framing import (
    INPUT_FIELD_LIMIT,
    InputPrompt,
    crc32,
    encode_input_fields,
)

INPUT_REQUEST, INPUT_END = b"\x05", b"\x04"
PROMPT_TIMEOUT_SECONDS = 2.0  # a Pi 1 prompts again within 0.3 s


class InputQueue:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.data = bytearray()  # that the program has not taken yet
        self._prompt: InputPrompt | None = None  # that has no answer yet
        self._sent_count: int | None = None  # that accompanied the first byte of data
        self._request_time = 0.0  # from which the next request may be sent
        connection.on_input_prompt = self._handle_prompt
        connection.on_input_reset = self.clear

    @property
    def is_prompt_expected(self) -> bool:
        return self._prompt is None and time.monotonic() < self._request_time

    def append(self, data: bytes) -> None:
        self.data += data

    def clear(self) -> None:
        self.data.clear()
        self._sent_count = None

    def handle_stop(self) -> None:
        self._prompt, self._request_time = None, 0.0

    def transmit(self) -> None:
        """Answers a prompt, or requests one. Call it before and during a resume."""
        prompt, self._prompt = self._prompt, None
        if prompt and self.data:
            self._sent_count = prompt.count
            self._write(self._encode_block(prompt))
        elif prompt:
            self._connection.write(INPUT_END)
            self._request_time = 0.0
        elif self.data and not self.is_prompt_expected:
            self._write(INPUT_REQUEST)

    def _encode_block(self, prompt: InputPrompt) -> bytes:
        data = bytes(self.data[: prompt.capacity])
        block = data.rjust(prompt.capacity, b"\0")
        if not self._connection.is_uart_shared:  # or the program would read the CRC
            block += crc32(bytes([len(data)]) + block).to_bytes(4, "little")
        return encode_input_fields(prompt.count, len(data)) + block

    def _write(self, message: bytes) -> None:
        self._connection.write(message)
        self._request_time = time.monotonic() + PROMPT_TIMEOUT_SECONDS

    def _handle_prompt(self, prompt: InputPrompt) -> None:
        if self._sent_count is not None:
            del self.data[: (prompt.count - self._sent_count) % INPUT_FIELD_LIMIT]
            self._sent_count = prompt.count
        self._prompt = prompt
