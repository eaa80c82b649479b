"""A network between a client and a venue, which a test can cut."""

import socket
import threading
import time
from contextlib import suppress


class Relay:
    """Passes TCP on to the venue, each connection with a delay of its own, until it is cut."""

    def __init__(self, address, chance):
        host, port = address.split(":")
        self.target, self.chance, self.pairs = (host, int(port)), chance, []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"ws://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = socket.create_connection(self.target)
                self.pairs.append((near, far))
                for ends in [(near, far, 0), (far, near, self.chance.choice([0, 0.002, 0.03]))]:
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    @staticmethod
    def copy(source, sink, delay):
        with source, suppress(OSError):
            while data := source.recv(1 << 16):
                time.sleep(delay)
                sink.sendall(data)

    def cut(self, count):
        for _ in range(min(count, len(self.pairs))):
            for end in self.pairs.pop(self.chance.randrange(len(self.pairs))):
                with suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut(len(self.pairs))
