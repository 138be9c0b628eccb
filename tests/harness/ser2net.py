"""Serves a serial port on a loopback TCP port, as ser2net does."""

import contextlib
import os
import select
import socket
import threading


class Ser2net:
    """Accepts client_count connections at `address`, one after another."""

    def __init__(self, port, client_count=1):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = "%s:%d" % self._listener.getsockname()
        arguments = port, client_count
        threading.Thread(target=self._serve, args=arguments, daemon=True).start()

    def close(self):
        self._listener.close()

    def _serve(self, port, client_count):
        with open(os.open(port, os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0) as serial:
            for _ in range(client_count):
                client, _ = self._listener.accept()
                with client, contextlib.suppress(ConnectionError):
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    _copy_until_closed(client, serial)


def _copy_until_closed(client, serial):
    while True:
        readable, _, _ = select.select([client, serial], [], [])
        if serial in readable:
            client.sendall(serial.read(4096))
        elif not serial.write(client.recv(4096)):
            return
