"""A subcommand that runs until a signal ends it, and serves metrics."""

import re
import subprocess
import urllib.request

from support.paths import PITSIDE
from support.trading import eventually


class Service:
    """Use it in a `with`."""

    def __init__(self, log, *arguments):
        self.log = log
        self.command = [PITSIDE, *map(str, arguments), "--metrics", "127.0.0.1:0"]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, failure, *_):
        try:
            self.process.terminate()
            assert self.process.wait(timeout=30) == 0 or failure, self.log.read_text()
        finally:
            self.kill()

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, stderr=log)

        def announced():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"http://\S+/metrics", self.log.read_text())

        self.url = eventually(announced)[0]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def metric(self, name):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.url, timeout=30) as page:
            lines = page.read().decode().splitlines()
        return next((float(line.rpartition(" ")[2]) for line in lines if line.startswith(name + " ")), None)

    def wait_for(self, name, value):
        eventually(lambda: self.metric(name) == value, seconds=120)
