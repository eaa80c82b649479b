"""A real PostgreSQL server, seen through psql."""

import json
import shutil
import signal
import subprocess
import tempfile
import uuid

import pytest
from support.etcd import free_ports, own_host
from support.paths import ROOT
from support.trading import eventually
from support.venue import pitside


class Postgres:
    """Use it in a `with`."""

    def __init__(self, folder):
        if not shutil.which("psql"):
            pytest.skip("PostgreSQL is not installed")
        self.log = folder / "postgres.log"
        self.host = own_host()
        [self.port] = free_ports(self.host, 1)

    def __enter__(self):
        # Not under pytest's folder, which the server's own user may not enter.
        self.data = tempfile.mkdtemp(prefix="pitside-postgres-")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.data)

    def start(self):
        command = [ROOT / "scripts" / "local_postgres.sh", self.data, self.host, str(self.port)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

        def ready():
            assert self.process.poll() is None, self.log.read_text()
            return subprocess.run(["pg_isready", "-q", "-d", self.url("postgres")]).returncode == 0

        eventually(ready, seconds=120)

    def crash(self):
        """With no checkpoint, so that the next start must recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(timeout=60)

    def url(self, name):
        return f"postgres://pitside@{self.host}:{self.port}/{name}"

    def database(self):
        name = f"test_{uuid.uuid4().hex[:8]}"
        Database(self.url("postgres")).run(f"CREATE DATABASE {name}")
        return Database(self.url(name))


class Database:
    def __init__(self, url):
        self.url = url

    def run(self, statements):
        command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-d", self.url]
        result = subprocess.run(command, input=statements, capture_output=True, text=True, timeout=120)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def rows(self, query):
        found = json.loads(self.run(f"SELECT coalesce(json_agg(found), '[]') FROM ({query}) found"), parse_float=str)
        return [tuple(row.values()) for row in found]

    def cursor(self, shard=0):
        if self.run("SELECT to_regclass('pitside.progress')") == "":
            return 0
        return int(self.run(f"SELECT seq FROM pitside.progress WHERE shard = {shard}") or 0)

    def export(self, *arguments):
        return pitside("export", *arguments, "--postgres", self.url).stdout

    def reconcile(self, data, status=0):
        return json.loads(pitside("reconcile", "--json", "--data", data, "--postgres", self.url, status=status).stdout)

    def wait_for(self, venue, shard=0):
        """Until it has all that the venue had applied."""
        applied = venue.metric("pitside_applied_seq")
        assert applied > 0
        eventually(lambda: self.cursor(shard) >= applied, seconds=120)
