"""A client that trades without a break while a test does harm, and then checks that each order counted once."""

import json
import os
import subprocess
import threading
import uuid

from support.paths import PITSIDE
from support.trading import eventually, order_line
from support.venue import to_script


class Flow:
    """Use it in a `with`. It is a `pitside send` to any of `nodes`, in which a sells to b one lot at a time.

    Given one node, it must never be interrupted. Given more, it may miss events: an admin's cannot be resumed.
    """

    def __init__(self, *nodes, pause=0.002):
        self.pause = pause
        self.token = nodes[0].key("flow", "admin")["token"]
        self.urls = ",".join(node.url for node in nodes)
        self.may_move = len(nodes) > 1
        self.sent = 0
        self.events = []
        self.trades = []
        self.ending = threading.Event()

    def __enter__(self):
        self.bought_before = self.bought()
        self.process = subprocess.Popen(
            [PITSIDE, "send", "-", "--url", self.urls],
            env=os.environ | {"PITSIDE_TOKEN": self.token},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
        )
        self.threads = [threading.Thread(target=work, daemon=True) for work in (self.write, self.read)]
        for thread in self.threads:
            thread.start()
        self.advance(1)
        return self

    def __exit__(self, failure, *_):
        self.ending.set()
        try:
            if failure is None:
                self.check()
        finally:
            self.process.kill()
            self.process.wait()

    def write(self):
        prefix = uuid.uuid4().hex[:8]
        with self.process.stdin as orders:
            while not self.ending.wait(self.pause) and self.process.poll() is None:
                name = f"{prefix}-{self.sent}"
                self.sent += 1
                pair = [order_line("a", name, "sell", 100, 1), order_line("b", name, "buy", 100, 1)]
                orders.write(to_script(pair).encode())

    def read(self):
        with open(self.process.stdout.fileno(), closefd=False) as lines:
            for event in map(json.loads, lines):
                (self.trades if event["event"] == "trade" else self.events).append(event)

    def advance(self, count=20):
        """Waits for that many trades of orders that are yet to be sent."""
        goal = self.sent + count

        def reached():
            assert self.process.poll() is None, self.process.stderr.read().decode()
            return len(self.trades) >= goal

        eventually(reached, seconds=60)

    def bought(self):
        command = [PITSIDE, "send", "-", "--state", "--url", self.urls]
        environment = os.environ | {"PITSIDE_TOKEN": self.token}
        result = subprocess.run(command, input="", capture_output=True, text=True, env=environment, timeout=120)
        assert result.returncode == 0, result.stderr
        rows = map(json.loads, result.stdout.splitlines())
        return next(int(row["free"]) for row in rows if (row.get("account"), row.get("asset")) == ("b", "X"))

    def check(self):
        assert self.process.wait(timeout=60) == 0, self.process.stderr.read().decode()
        for thread in self.threads:
            thread.join()
        assert not [event for event in self.events if event["event"] == "rejected"]
        assert self.bought() - self.bought_before == self.sent
        numbers = [trade["number"] for trade in self.trades]
        assert numbers == sorted(set(numbers))
        if not self.may_move:
            assert (len(numbers), self.process.stderr.read()) == (self.sent, b"")
