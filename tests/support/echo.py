"""A real `pitside ws --echo` on a port of its own."""

import base64
import os
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from support.paths import PITSIDE


@dataclass
class Echo:
    process: subprocess.Popen
    port: int
    url: str

    def dial(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)

    def upgraded(self):
        """A bare socket that has been through the opening handshake."""
        connection = self.dial()
        connection.sendall(
            b"GET / HTTP/1.1\r\nHost: h\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            b"Sec-WebSocket-Key: %s\r\n\r\n" % base64.b64encode(os.urandom(16))
        )
        assert connection.recv(1000).startswith(b"HTTP/1.1 101")
        return connection


@contextmanager
def echo_server(*flags, **options):
    command = [PITSIDE, "ws", "--echo", "--listen", "127.0.0.1:0", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            word, url = process.stdout.readline().split()
            assert word == "ready"
            yield Echo(process, int(url.rpartition(":")[2]), url.replace("http", "ws"))
            process.terminate()
            assert process.wait(timeout=20) == 0
        finally:
            process.kill()
