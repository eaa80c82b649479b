"""A stand-in for a container engine: hosts on a network of their own, and processes confined on them by bubblewrap."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support.paths import ROOT
from support.programs import CACHE, run


class Namespace:
    """It lasts until it is closed, or this process ends."""

    def __init__(self, *unshare):
        script = "ip link set lo up && echo up && exec cat"
        self.holder = subprocess.Popen([*unshare, "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self.holder.stdout.readline():
            pytest.skip("this user may not make a network namespace")
        self.enter = ["nsenter", f"--target={self.holder.pid}", "--user", "--net", "--preserve-credentials"]

    def ip(self, *lines):
        run(*self.enter, "ip", "-batch", "-", input="\n".join(lines))

    def close(self):
        self.holder.communicate()


class Network(contextlib.ExitStack):
    """A bridge with no way out. Use it in a `with`."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.hosts_file = folder / "hosts"
        self.hosts_file.write_text("127.0.0.1 localhost\n")
        self.count = 0
        self.hub = Namespace("unshare", "--map-root-user", "--net")
        self.callback(self.hub.close)
        self.hub.ip("link add hub up type bridge")

    def add_host(self, *names):
        self.count += 1
        host = Namespace(*self.hub.enter, "unshare", "--net")
        self.callback(host.close)
        host.address = f"10.77.0.{self.count}"
        self.hub.ip(f"link add v{self.count} up master hub type veth peer name eth0 netns {host.holder.pid}")
        host.ip(f"address add {host.address}/24 dev eth0", "link set eth0 up")
        with self.hosts_file.open("a") as hosts:
            hosts.writelines(f"{host.address} {name}\n" for name in names)
        return host

    def volume(self, name):
        """With what a new file system has."""
        (self.folder / name / "lost+found").mkdir(mode=0, parents=True, exist_ok=True)
        return self.folder / name


class Image:
    """Files, and what an image's configuration says of how to run them."""

    def __init__(self, root, user, entrypoint=(), environment=None, workdir="/"):
        self.root, self.user, self.entrypoint, self.workdir = root, user, [*entrypoint], workdir
        self.environment = environment or {}

    def mount_flags(self):
        entries = sorted(entry for entry in self.root.iterdir() if entry.name not in ("dev", "proc", "run"))
        return [word for entry in entries for word in ("--ro-bind", entry, f"/{entry.name}")]


class StandIn(Image):
    """This machine's etcd, Kafka or PostgreSQL, given the settings that the makers' image would get."""

    SCRIPTS = {
        "etcd": 'exec "$@"',
        "kafka": f"""
            for name in ${{!KAFKA_*}}; do settings+=("$(tr A-Z_ a-z. <<<"${{name#KAFKA_}}")=${{!name}}"); done
            exec {ROOT}/scripts/local_kafka.sh /var/lib/kafka/data kafka 9092 9093 "${{settings[@]}}"
            """,
        "postgres": """
            export PGDATA=${PGDATA:-/var/lib/postgresql/data/new}
            PATH+=$(printf :%s /usr/lib/postgresql/*/bin)
            initdb --no-sync -E UTF8 -A scram-sha-256 -U "$POSTGRES_USER" --pwfile <(echo "$POSTGRES_PASSWORD")
            echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
            echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
            exec postgres -h 0.0.0.0 -k ''""",
    }

    def __init__(self, name):
        nobody = 65534
        environment = {"PATH": os.environ["PATH"], "XDG_CACHE_HOME": str(CACHE.parent)}
        super().__init__(Path("/"), nobody, ["bash", "-ec", self.SCRIPTS[name], name], environment)

    def mount_flags(self):
        return [*super().mount_flags(), "--tmpfs", "/var/lib"]


class Container:
    """PID 1 of its namespace, with no capability, and nothing to write to but its `mounts`: (from, to, read-only)."""

    def __init__(self, network, host, name, image, arguments, environment, mounts):
        self.network, self.host, self.name, self.log = network, host, name, network.folder / f"{name}.log"
        self.command = [*image.entrypoint, *arguments]
        self.environment = image.environment | environment
        self.confine = [*host.enter, "bwrap", "--unshare-user", "--unshare-pid", "--as-pid-1", "--die-with-parent"]
        self.confine += ["--uid", image.user, "--gid", image.user, "--cap-drop", "ALL", *image.mount_flags()]
        self.confine += ["--proc", "/proc", "--dev", "/dev", "--ro-bind", network.hosts_file, "/etc/hosts"]
        for source, target, read_only in mounts:
            self.confine += ["--ro-bind" if read_only else "--bind", source, target]
        self.confine += ["--remount-ro", "/", "--chdir", image.workdir, "--clearenv"]
        self.confine += [word for variable in self.environment.items() for word in ("--setenv", *variable)]
        self.process = None

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen([*map(str, self.confine), *self.command], stdout=log, stderr=log)
        self.network.callback(self.process.wait)
        self.network.callback(self.process.kill)

    def complete(self):
        self.start()
        assert self.process.wait(timeout=60) == 0, self.log.read_text()

    def stop(self):
        os.kill(int(run("pgrep", "--parent", self.process.pid)), signal.SIGTERM)
        assert self.process.wait(timeout=30) == 0, self.log.read_text()

    def exec(self, *command, stdin=None):
        return run(*self.confine, *command, input=stdin, timeout=120)

    def get(self, port, path):
        """The body of a 200, or else None. It is asked for by the host's address, as a probe or a scrape does."""
        assert self.process.poll() is None, self.log.read_text()
        curl = ["curl", "--noproxy", "*", "--fail", "--max-time", "10", f"http://{self.host.address}:{port}{path}"]
        result = subprocess.run([*self.host.enter, *curl], capture_output=True, text=True)
        return result.stdout if result.returncode == 0 else None
