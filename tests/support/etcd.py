"""A real etcd of one or more members, with TLS and passwords if asked."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess

import pytest
from support.trading import eventually


def own_host():
    """A loopback address that nothing else uses, so that a port stays free while its server is down."""
    return "127." + ".".join(str(random.SystemRandom().randint(2, 254)) for _ in range(3))


def free_ports(host, count):
    sockets = [socket.create_server((host, 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class Authority:
    """A root certificate, and those that it signs."""

    def __init__(self, folder):
        folder.mkdir(parents=True)
        self.folder = folder
        self.cert, self.key = self.request("ca", "-subj", "/CN=test authority")

    def request(self, name, *flags):
        cert, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc".split()
        subprocess.run([*command, "-keyout", key, "-out", cert, *flags], check=True, capture_output=True)
        return cert, key

    def issue(self, name, host):
        """With no common name, which etcd's JSON API refuses once it has users."""
        signed = ["-CA", self.cert, "-CAkey", self.key, "-subj", f"/O={name}"]
        extensions = ["-addext", f"subjectAltName=IP:{host},IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
        return self.request(name, *signed, *extensions)


class EtcdMember:
    def __init__(self, folder, url, flags):
        self.url = url
        self.log = folder.with_suffix(".log")
        self.command = ["etcd", "--data-dir", folder, "--listen-client-urls", url, "--advertise-client-urls", url]
        self.command += flags
        self.process = None

    def start(self):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("ETCD_")}
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=environment)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def wake(self):
        self.process.send_signal(signal.SIGCONT)


class Etcd:
    """Use it in a `with`. With `tls` it also asks clients for a certificate. `flags` are those that pitside needs."""

    def __init__(self, folder, members=1, tls=False):
        if not (shutil.which("etcd") and shutil.which("etcdctl")):
            pytest.skip("etcd is not installed")
        folder.mkdir(parents=True)
        self.folder = folder
        host = own_host()
        ports = free_ports(host, 2 * members)
        peers = {f"e{index}": f"http://{host}:{port}" for index, port in enumerate(ports[members:])}
        # A lone member has no election to lose, and so need not wait long for one.
        shared = ["--heartbeat-interval", "10", "--election-timeout", "100"] if members == 1 else []
        shared += ["--initial-cluster", ",".join(f"{name}={url}" for name, url in peers.items()), "--bcrypt-cost", "4"]
        self.tls_flags, self.login_flags, self.ctl_flags = [], [], []
        if tls:
            authority = Authority(folder / "tls")
            cert, key = authority.issue("server", host)
            shared += ["--cert-file", cert, "--key-file", key, "--trusted-ca-file", authority.cert]
            shared += ["--client-cert-auth"]
            cert, key = authority.issue("client", host)
            self.tls_flags = ["--etcd-ca-file", authority.cert, "--etcd-cert", cert, "--etcd-key", key]
            self.ctl_flags = ["--cacert", authority.cert, "--cert", cert, "--key", key]
        self.members = [
            EtcdMember(
                folder / name,
                f"{'https' if tls else 'http'}://{host}:{port}",
                ["--name", name, "--listen-peer-urls", url, "--initial-advertise-peer-urls", url, *shared],
            )
            for (name, url), port in zip(peers.items(), ports, strict=False)
        ]
        self.url = ",".join(member.url for member in self.members)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def flags(self):
        return ["--etcd", self.url, *self.tls_flags, *self.login_flags]

    def start(self):
        for member in self.members:
            member.start()
        eventually(lambda: all(self.listens(member) for member in self.members))
        eventually(lambda: self.ctl("get", "/", check=False).returncode == 0)

    @staticmethod
    def listens(member):
        assert member.process.poll() is None, member.log.read_text()
        host, _, port = member.url.partition("://")[2].partition(":")
        with socket.socket() as probe:
            return probe.connect_ex((host, int(port))) == 0

    def kill(self):
        for member in self.members:
            if member.process:
                member.kill()

    def ctl(self, *arguments, check=True, stdin=None):
        command = ["etcdctl", "--endpoints", self.url, *self.ctl_flags, *arguments]
        environment = {"PATH": os.environ["PATH"], "ETCDCTL_API": "3"}
        result = subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment, timeout=60)
        assert not check or result.returncode == 0, result.stderr
        return result

    def get(self, key):
        return json.loads(self.ctl("get", key, "--print-value-only").stdout)

    def put(self, key, value):
        self.ctl("put", key, stdin=value if isinstance(value, str) else json.dumps(value))

    def require_password(self, password):
        """For the user `pitside`, who may touch /pitside/ and nothing else."""
        self.ctl("user", "add", "root:root")
        self.ctl("user", "add", f"pitside:{password}")
        self.ctl("role", "add", "pitside")
        self.ctl("role", "grant-permission", "pitside", "--prefix", "readwrite", "/pitside/")
        self.ctl("user", "grant-role", "pitside", "pitside")
        self.ctl("auth", "enable")
        self.ctl_flags += ["--user", "root:root"]
        (self.folder / "password").write_text(password + "\n")
        self.login_flags = ["--etcd-user", "pitside", "--etcd-password-file", self.folder / "password"]
