"""A running `pitside feed`, and a stand-in exchange on this machine that a test speaks for."""

import json
import queue
import signal
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

from support.certificates import make_certificate
from support.paths import PITSIDE
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

PATIENCE = 60


class Feed:
    """Use it in a `with`. It reads the line that the feed prints every few milliseconds. Nothing counts as late."""

    def __init__(self, folder, *flags, every="20ms"):
        self.log = folder / f"feed-{time.monotonic_ns()}.log"
        command = [PITSIDE, "feed", "--json", "--every", every, "--max-delay", "0", *map(str, flags)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        self.lines = queue.Queue()
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        self.seen = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def read(self):
        with self.process.stdout as output:
            for line in output:
                self.lines.put(line)
        self.lines.put(None)

    def until(self, condition):
        """The next report that meets the condition."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and (line := self.lines.get(timeout=PATIENCE)):
            self.seen.append(json.loads(line))
            if condition(self.seen[-1]):
                return self.seen[-1]
        raise AssertionError(f"{str(self.seen[-1:])[:2000]}\n{self.log.read_text()[-2000:]}")

    def skip(self):
        """Passes the reports that have come already."""
        if not self.lines.empty():
            self.until(lambda _: self.lines.empty())

    def book(self, symbol, **wanted):
        return self.until(lambda report: wanted.items() <= report["books"].get(symbol, {}).items())

    def stop(self):
        """The last report."""
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(PATIENCE) == 0, self.log.read_text()
        self.seen += map(json.loads, iter(self.lines.get, None))
        return self.seen[-1]


class Peer:
    """The exchange's end of one connection."""

    def __init__(self, connection):
        self.connection = connection
        self.path = connection.request.path
        self.received = queue.Queue()

    def send(self, *messages):
        for message in messages:
            self.connection.send(message if isinstance(message, str) else json.dumps(message, separators=(",", ":")))

    def request(self):
        return json.loads(self.received.get(timeout=PATIENCE))


class Exchange:
    def __init__(self):
        self.peers = queue.Queue()
        self.flags = []
        self.fetches = []
        self.answer = None
        """Gives the status, body and headers for an HTTP request's target."""

    def accept(self):
        return self.peers.get(timeout=PATIENCE)

    def handle(self, connection):
        peer = Peer(connection)
        self.peers.put(peer)
        with suppress(ConnectionClosed):
            for message in connection:
                peer.received.put(message)

    def intercept(self, connection, request):
        if "Upgrade" in request.headers:
            return None
        self.fetches.append((time.monotonic(), request.path))
        status, body, *headers = self.answer(request.path)
        response = connection.respond(status, body if isinstance(body, str) else json.dumps(body))
        response.headers.update(*headers)
        return response


@contextmanager
def exchange(tls_folder=None, host="127.0.0.1"):
    """With a folder for its certificate, it speaks TLS. Its `flags` point a feed at it."""
    stand_in, context = Exchange(), None
    if tls_folder:
        certificate, key = make_certificate(tls_folder, host)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        stand_in.flags = ["--ca-file", certificate]
    options = {"ssl": context, "process_request": stand_in.intercept, "close_timeout": 0.2}
    with serve(stand_in.handle, host, 0, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stand_in.url = f"{'wss' if context else 'ws'}://{host}:{server.socket.getsockname()[1]}"
        stand_in.flags += ["--url", stand_in.url]
        yield stand_in


def binance_depth(number, symbol="X"):
    """An update that sets the bid at 9 to its own number."""
    data = {"e": "depthUpdate", "E": time.time_ns() // 10**6, "s": symbol, "U": number, "u": number}
    return {"stream": f"{symbol.lower()}@depth@100ms", "data": data | {"b": [["9", str(number)]], "a": []}}


def binance_snapshot(number):
    return 200, {"lastUpdateId": number, "bids": [["9", str(number)]], "asks": [["10", "1"]]}
