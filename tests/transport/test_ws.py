"""`pitside ws` in both roles, against Python's websockets, openssl s_server and bare sockets."""

import base64
import ctypes
import errno
import hashlib
import json
import os
import re
import resource
import signal
import socket
import ssl
import struct
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support.certificates import make_certificate
from support.echo import echo_server
from support.paths import PITSIDE
from support.trading import eventually
from support.usage import descriptors
from support.venue import pitside
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve


@pytest.fixture(params=["io_uring", "epoll"])
def io(request):
    return ["--io", request.param]


@contextmanager
def python_server(handler, **options):
    with serve(handler, "127.0.0.1", 0, max_size=None, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"{'wss' if options.get('ssl') else 'ws'}://localhost:{server.socket.getsockname()[1]}"


def python_echo(connection):
    for message in connection:
        connection.send(message)


@pytest.mark.parametrize("tls", [False, True])
@pytest.mark.parametrize("compression", [None, "deflate"])
def test_the_server_echoes_to_python(io, tls, compression, tmp_path):
    certificate, key = make_certificate(tmp_path)
    flags = ["--tls-cert", certificate, "--tls-key", key] if tls else []
    context = ssl.create_default_context(cafile=certificate) if tls else None
    with (
        echo_server(*io, *flags, "--deflate", "--subprotocol", "v1") as echo,
        connect(echo.url, ssl=context, compression=compression, subprotocols=["v2", "v1"], max_size=None) as client,
    ):
        assert client.subprotocol == "v1"
        assert len(client.protocol.extensions) == (1 if compression else 0)
        for message in ["", "é" * 100, "é" * 100, os.urandom(2_000_000)]:
            client.send(message)
            assert client.recv(30) == message
        client.send(["in ", "three ", "fragments"])
        assert client.recv(30) == "in three fragments"
        assert client.ping().wait(30)
        echo.process.terminate()
        with pytest.raises(ConnectionClosed, match="1001"):
            client.recv(30)
        assert echo.process.wait(30) == 0


@pytest.mark.parametrize("version", [None, ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_the_client_sends_its_input_to_python(io, version, tmp_path):
    certificate, key = make_certificate(tmp_path)
    context = None
    if version:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        context.maximum_version = version
    lines = ["é" * 200_000, "", *(f"line {number} " * 9 for number in range(500))]
    with python_server(python_echo, ssl=context) as url:
        flags = [*io, "--ca-file", certificate, "--deflate", "--count", len(lines)]
        assert pitside("ws", url, *flags, stdin="\r\n".join(lines)).stdout.splitlines() == lines
        if version:
            assert "self-signed certificate" in pitside("ws", url, stdin="", status=1).stderr
            pitside("ws", url, "--insecure", "--count", 0, stdin="")


def test_the_client_subscribes_again_and_reports_latency():
    def feed(connection):
        connection.send(connection.request.headers["X-Name"] + connection.recv())
        connection.send(b"\x00\xff")

    with python_server(feed) as url:
        flags = ["--header", "X-Name: a", "--send", "b", "--reconnect", "--count", 4, "--latency", "--json"]
        lines = [json.loads(line) for line in pitside("ws", url, *flags, stdin="").stdout.splitlines()]
    assert lines[:4] == [{"text": "ab"}, {"hex": "00ff"}] * 2
    assert (lines[-1]["stage"], lines[-1]["samples"]) == ("receive_to_message", 4)


def test_the_client_says_why_it_failed():
    with python_server(lambda connection: connection.close(4000, "go away")) as url:
        assert "the server closed with 4000: go away" in pitside("ws", url, stdin="", status=1).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "Connection refused" in pitside("ws", f"ws://127.0.0.1:{deaf.getsockname()[1]}", status=1).stderr
    assert "does not start with ws://" in pitside("ws", "localhost:1", status=2).stderr
    assert "there are auto, io_uring, epoll and" in pitside("ws", "ws://localhost:1", "--io", "x", status=2).stderr


def read_until(stream, pattern):
    text = b""
    while not (found := re.search(pattern, text, re.DOTALL)):
        more = os.read(stream.fileno(), 4096)
        assert more, text
        text += more
    return found


@pytest.mark.parametrize("engine", ["auto", "evp", "openssl"])
def test_the_client_follows_openssl_through_padding_and_key_updates(io, engine, tmp_path):
    certificate, key = make_certificate(tmp_path)
    with ExitStack() as stack:

        def start(*command):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            process = stack.enter_context(subprocess.Popen(command, **pipes))
            stack.callback(process.kill)
            return process

        server = start(
            *"stdbuf -o0 openssl s_server -accept 127.0.0.1:0 -record_padding 256 -cert".split(),
            certificate,
            "-key",
            key,
        )
        url = "wss://" + read_until(server.stdout, rb"ACCEPT (\S+)\n")[1].decode()
        client = start(PITSIDE, "ws", url, *io, "--ca-file", certificate, "--tls-engine", engine)
        nonce = read_until(server.stdout, rb"Sec-WebSocket-Key: (\S+)\r.*\r\n\r\n")[1]
        proof = base64.b64encode(hashlib.sha1(nonce + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
        head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n"
        server.stdin.write(head % proof + b"\x81\x02hi")
        read_until(client.stdout, b"^hi\n")
        # s_server takes these lines as commands: update the keys, and update them and ask the client to as well.
        for command in [b"k\n", b"K\n"]:
            server.stdin.write(command)
            read_until(server.stdout, b"SSL_do_handshake -> 1")
            server.stdin.write(b"\x81\x05after")
            read_until(client.stdout, b"^after\n")
        server.stdin.write(b"\x88\x02\x03\xe8")
        read_until(server.stdout, b"\x88\x82")
        assert client.wait(30) == 0


def test_a_hangup_replaces_the_certificate(tmp_path):
    certificate, key = make_certificate(tmp_path)
    with echo_server("--tls-cert", certificate, "--tls-key", key, stderr=subprocess.PIPE) as echo:
        make_certificate(tmp_path)
        pitside("ws", echo.url, "--ca-file", certificate, "--count", 0, stdin="", status=1)
        echo.process.send_signal(signal.SIGHUP)
        read_until(echo.process.stderr, b"reloaded")
        pitside("ws", echo.url, "--ca-file", certificate, "--count", 0, stdin="")


def resident_bytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * resource.getpagesize()


def test_ten_thousand_idle_connections_take_under_16_kib_each(io):
    count = 10_000
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < count + 100:
        pytest.skip(f"ulimit -Hn is {most}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with echo_server(*io) as echo, ExitStack() as stack:
        before = resident_bytes(echo.process)
        connections = [stack.enter_context(echo.upgraded()) for _ in range(count)]
        for connection in connections:
            connection.sendall(b"\x81\x82\0\0\0\0hi")
        assert all(connection.recv(100) == b"\x81\x02hi" for connection in connections)
        each = (resident_bytes(echo.process) - before) // count
        print(f"{each} bytes a connection")
        assert each < 16 * 1024


def test_a_client_that_never_reads_is_slowed_not_stored(io):
    with echo_server(*io) as echo, echo.upgraded() as greedy:
        greedy.settimeout(1)
        with pytest.raises(TimeoutError):
            for _ in range(10_000):
                greedy.sendall(b"\x82\xfe\xff\xff\0\0\0\0" + bytes(65535))
        assert resident_bytes(echo.process) < 100 << 20
        assert pitside("ws", echo.url, "--count", 1, stdin="hello").stdout == "hello\n"


@pytest.mark.parametrize("start", [b"", b"\x16\x03\x01\x02\x00\x01"])
def test_a_slow_tls_handshake_times_out(io, start, tmp_path):
    certificate, key = make_certificate(tmp_path)
    with echo_server(*io, "--tls-cert", certificate, "--tls-key", key, "--timeout", 0.2) as echo, echo.dial() as slow:
        slow.sendall(start)
        assert slow.recv(100) == b""


def test_the_server_outlives_running_out_of_descriptors(io):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))

    with echo_server(*io, preexec_fn=few_descriptors, stderr=subprocess.PIPE) as echo, echo.upgraded() as early:
        before = descriptors(echo.process)
        with ExitStack() as crowd:
            for _ in range(30):
                crowd.enter_context(echo.dial())
            read_until(echo.process.stderr, b"Too many open files")
            early.sendall(b"\x81\x82\0\0\0\0hi")
            assert early.recv(100) == b"\x81\x02hi"
        eventually(lambda: descriptors(echo.process) <= before)
        echo.upgraded().close()


def forbid_io_uring():
    """In the child, as a container's seccomp profile does: io_uring_setup, call 425, fails with EPERM."""
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 425), (0x06, 0, 0, 0x50000 | errno.EPERM), (0x06, 0, 0, 0x7FFF0000)]
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl
    no_new_privileges, set_seccomp, by_filter = 38, 22, 2
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert prctl(set_seccomp, by_filter, struct.pack("HP", len(steps), ctypes.addressof(program))) == 0


def test_epoll_takes_over_where_io_uring_is_forbidden():
    with echo_server(preexec_fn=forbid_io_uring, stderr=subprocess.PIPE) as echo:
        read_until(echo.process.stderr, b"using epoll: .*Operation not permitted")
        assert pitside("ws", echo.url, "--count", 1, stdin="hello").stdout == "hello\n"
    command = [PITSIDE, "ws", "--echo", "--listen", "0", "--io", "io_uring"]
    refused = subprocess.run(command, preexec_fn=forbid_io_uring, capture_output=True, text=True, timeout=30)
    assert refused.returncode == 1 and "io_uring_setup" in refused.stderr
