"""A real Apache Kafka node, seen through kcat, a client that is not ours."""

import json
import shutil
import socket
import struct
import subprocess
import uuid

import pytest
from support.etcd import Authority, free_ports, own_host
from support.paths import ROOT
from support.trading import eventually

PARTITIONS = 3


class Kafka:
    """Use it in a `with`. At `secure_address` it wants TLS, and the user `venue` with `password`."""

    def __init__(self, folder):
        if not (shutil.which("java") and shutil.which("kcat")):
            pytest.skip("Java or kcat is not installed")
        self.host = own_host()
        self.port, controller, secure = free_ports(self.host, 3)
        self.address, self.secure_address = f"{self.host}:{self.port}", f"{self.host}:{secure}"
        self.password = uuid.uuid4().hex
        self.log = folder / "kafka.log"
        self.authority = Authority(folder / "tls")
        cert, key = self.authority.issue("broker", self.host)
        (folder / "broker.pem").write_text(key.read_text() + cert.read_text())
        login = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_venue="{self.password}";'
        self.command = [
            *(ROOT / "scripts" / "local_kafka.sh", folder, self.host, str(self.port), str(controller)),
            f"listeners=PLAINTEXT://{self.address},SECURE://{self.secure_address},CONTROLLER://{self.host}:{controller}",
            "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT",
            "sasl.enabled.mechanisms=PLAIN",
            f"listener.name.secure.plain.sasl.jaas.config={login}",
            "ssl.keystore.type=PEM",
            f"ssl.keystore.location={folder / 'broker.pem'}",
            "group.min.session.timeout.ms=1000",
        ]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log)

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.log.read_text()
            with socket.socket() as probe:
                return probe.connect_ex((self.host, self.port)) == 0

        eventually(ready, seconds=180)

    def stop(self):
        self.process.terminate()
        self.process.wait(timeout=120)

    def topic(self):
        """A new one, which the broker makes when it is first written."""
        self.wait_until_ready()
        return Topic(self, f"test-{uuid.uuid4().hex[:8]}")


class Topic:
    def __init__(self, kafka, name):
        self.kafka = kafka
        self.name = name
        self.flags = ["--kafka", kafka.address, "--kafka-topic", name]

    def kcat(self, *arguments, stdin=None):
        command = ["kcat", "-q", "-m", "60", "-b", self.kafka.address, "-t", self.name, *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, check=True, timeout=120).stdout

    def write(self, partition, *messages):
        """Each is bytes with no line end, or an object."""
        lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in messages]
        self.kcat("-P", "-p", partition, stdin=b"\n".join(lines) + b"\n")

    def read(self):
        """(partition, key, message), each partition's in order."""
        lines = self.kcat("-C", "-e", "-X", "fetch.wait.max.ms=10", "-f", "%p\t%k\t%s\n").decode().splitlines()
        return [(int(at), key, json.loads(value)) for at, key, value in (line.split("\t") for line in lines)]

    def delete_before(self, partition, offset):
        """As retention would: a DeleteRecords request of version 1, which kcat lacks."""
        name = self.name.encode()
        request = struct.pack(
            f">hhih ih{len(name)}s iiq i", 21, 1, 0, -1, 1, len(name), name, 1, partition, offset, 60000
        )
        with socket.create_connection((self.kafka.host, self.kafka.port), timeout=90) as connection:
            connection.sendall(struct.pack(">i", len(request)) + request)
            with connection.makefile("rb") as answers:
                answer = answers.read(int.from_bytes(answers.read(4), "big"))
        assert struct.unpack(">qh", answer[-10:]) == (offset, 0)
