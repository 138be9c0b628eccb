"""Exchanges packets with a GDB server directly, with no GDB."""

import os
import select

from harness import TIMEOUT_SECONDS
from pistub.rsp import framing
from pistub.rsp.stub_info import STUB_INFO_REQUEST, parse_stub_info


class PacketClient:
    def __init__(self, port):
        """`port` is the path of a serial port, or a descriptor that it takes over."""
        fd = port if isinstance(port, int) else os.open(port, os.O_RDWR | os.O_NOCTTY)
        self._file = open(fd, "r+b", buffering=0)
        self._parser = framing.FrameParser()
        self._tokens = []
        self.unframed_bytes = b""  # what read_reply() skipped: +, -, program output

    def send_request(self, payload):
        """Sends a plain packet. Returns the reply, as str if payload is a str."""
        if isinstance(payload, str):
            return self.send_request(payload.encode("latin-1")).decode("latin-1")
        self.send_packet(payload)
        return self.read_reply()

    def read_stub_info(self):
        self.send_packet(STUB_INFO_REQUEST)
        while not (reply := self.read_reply()).startswith(b"version:"):
            pass  # what the stub sent at power-on
        return parse_stub_info(reply)

    def send_packet(self, payload):
        self.write(framing.encode_packet(payload))

    def write(self, data):
        """Sends data with no framing."""
        while data:
            data = data[self._file.write(data) :]

    def read_reply(self, acknowledge=True):
        """Returns the next packet's payload."""
        while isinstance(token := self.read_token(), bytes):
            self.unframed_bytes += token
        assert isinstance(token, framing.Packet), token
        if acknowledge:
            self.write(framing.ACK)
        return token.payload

    def read_token(self):
        """Returns the next Packet, CorruptFrame, or single byte outside a frame."""
        while not self._tokens:
            if not select.select([self._file], [], [], TIMEOUT_SECONDS)[0]:
                received = self.unframed_bytes + self._parser.partial_frame
                raise TimeoutError(f"nothing for {TIMEOUT_SECONDS} s after {received}")
            for token in self._parser.feed(self._file.read(1 << 16)):
                if isinstance(token, bytes):
                    self._tokens += [bytes([byte]) for byte in token]
                else:
                    self._tokens.append(token)
        return self._tokens.pop(0)

    def close(self):
        self._file.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
