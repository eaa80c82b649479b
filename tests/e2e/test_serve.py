"""Starting, configuring and stopping a venue."""

import json
import os
import re
import signal
import ssl
import stat
import subprocess
import time
from pathlib import Path

import pytest
from support.paths import PITSIDE, ROOT
from support.trading import SETUP, TradingVenue, eventually, order_line
from support.venue import Venue, pitside, to_script


def test_health_readiness_and_metrics(venue):
    venue.send(order_line("a", "m", "sell", 5, 1), order_line("b", "t", "buy", 5, 1))
    assert venue.http("/healthz") == (200, "ok\n")
    assert venue.http("/readyz") == (200, "ready\n")
    assert venue.metric("pitside_trades_total") == 1
    assert venue.http("/nothing")[0] == 404
    assert {"role": "primary", "epoch": 1}.items() <= venue.json("status").items()


def test_setup_runs_once_and_the_secret_is_private_and_kept(venue):
    token = venue.key("a", "admin")["token"]
    before = venue.json("admin", "balances")
    venue.stop()
    venue.start()
    assert json.loads(pitside("admin", "balances", "--json", "--url", venue.url, "--token", token).stdout) == before
    assert stat.S_IMODE((venue.data / "secret").stat().st_mode) == 0o600


@pytest.mark.parametrize("line", [{"op": "time", "now": 1}, {"op": "deposit"}])
def test_a_bad_setup_writes_nothing(tmp_path, line):
    script = tmp_path / "bad.jsonl"
    script.write_text(to_script([*SETUP[:2], line]))
    refused = pitside("serve", "--data", tmp_path / "data", "--listen", "0", "--setup", script, status=2)
    assert "bad.jsonl:3: " in refused.stderr
    with TradingVenue(tmp_path) as venue:
        assert venue.json("admin", "markets")["total"] == 1


def test_a_second_process_or_a_taken_port_is_refused(venue, tmp_path):
    assert str(venue.data) in pitside("serve", "--data", venue.data, "--listen", "0", status=1).stderr
    assert venue.address in pitside("serve", "--data", tmp_path / "other", "--listen", venue.address, status=1).stderr
    assert venue.json("status")["role"] == "primary"


def test_a_client_command_says_that_no_venue_runs(venue):
    venue.stop()
    assert "no venue is running" in venue.run("status", status=1).stderr


def test_sigterm_says_goodbye(venue):
    client = venue.client("a")
    venue.stop()
    assert client.closure() == (1001, "the venue is stopping")


def test_sigterm_stops_pid_1(tmp_path):
    alone = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child"]
    if subprocess.run([*alone, "true"]).returncode != 0:
        pytest.skip("this user may not make a PID namespace")
    command = [*alone, PITSIDE, "serve", "--data", tmp_path, "--listen", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        try:
            assert parent.stdout.readline().startswith("ready ")
            children = subprocess.run(["pgrep", "-P", str(parent.pid)], capture_output=True, check=True)
            os.kill(int(children.stdout), signal.SIGTERM)
            assert parent.wait(timeout=20) == 0
        finally:
            parent.kill()


def test_an_idle_venue_sleeps(venue):
    def wakeups():
        statuses = [task.joinpath("status").read_text() for task in Path(f"/proc/{venue.process.pid}/task").iterdir()]
        return sum(int(count) for text in statuses for count in re.findall(r"ctxt_switches:\s+(\d+)", text))

    venue.client("a")
    time.sleep(1.5)
    before = wakeups()
    time.sleep(1)
    assert wakeups() - before < 100
    eventually(lambda: "(sleeping)" in Path(f"/proc/{venue.process.pid}/status").read_text())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('lisen = "0"', 'c.toml:1: unknown setting "lisen"; did you mean "listen"?'),
        ('\ndurability = "none"', 'c.toml:2: unknown setting "durability"; did you mean "journal.durability"?'),
        ('[journal]\ndurability = "fast"', 'c.toml:2: journal.durability: "fast" is not one of sync, none'),
        ("native.login_timeout = 5", '"5" is not a duration'),
        ("native.resume_bytes = 1", '"1" is not between 16KiB and 16GiB'),
        ("listen = [1]", "takes one string"),
        ("version = 2", "this release reads version 1"),
        ("listen = ", "c.toml:1: "),
        ('tls.cert = "c.pem"', "both a certificate and a key"),
        ("loop.buffer_count = 3", "power of two"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    assert message in pitside("serve", "--config", tmp_path / "c.toml", "--data", tmp_path / "d", status=2).stderr


@pytest.mark.parametrize(
    ("text", "shown"),
    [("loop.realtime_priority = 7", ["chrt", "-p"]), ("loop.lock_memory = true", ["ps", "-o", "stat=", "-p"])],
)
def test_a_privileged_setting_applies_or_is_named(tmp_path, text, shown):
    venue = Venue(tmp_path, config=text)
    try:
        venue.start()
    except AssertionError:
        assert re.search("priority|memory", venue.log.read_text())
        return
    output = subprocess.run([*shown, str(venue.process.pid)], capture_output=True, text=True).stdout
    venue.stop()
    assert re.search(r"SCHED_FIFO.*priority: 7|^\w\S*L", output, re.S)


def test_the_stored_and_the_documented_configurations_open(tmp_path):
    documented = re.search(r"```toml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.S)[1]
    stored = (ROOT / "tests/fixtures/config-1.toml").read_text()
    for name, text in [("documented", documented), ("stored", "\ufeff" + stored.replace("\n", "\r\n"))]:
        with Venue(tmp_path / name, config=text) as venue:
            assert venue.http("/readyz")[0] == 200


def test_tls_with_a_certificate_replaced_on_sighup(tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"

    def issue():
        request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=venue -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
        return certificate.read_text()

    first = issue()
    with TradingVenue(tmp_path, "--tls-cert", certificate, "--tls-key", key) as venue:
        address = ("127.0.0.1", int(venue.address.rpartition(":")[2]))
        client = venue.client("a", connect_options={"ssl": ssl.create_default_context(cafile=certificate)})
        remote = ["--url", venue.url, "--token", venue.key("b")["token"]]
        script = to_script([order_line("b", "x", "buy", 1, 1)])
        assert "accepted" in pitside("send", "-", *remote, "--ca-file", certificate, stdin=script).stdout
        assert "certificate" in pitside("send", "-", *remote, stdin=script, status=1).stderr

        certificate.write_text("damaged")
        venue.process.send_signal(signal.SIGHUP)
        eventually(lambda: "the old certificate stays" in venue.log.read_text())
        assert ssl.get_server_certificate(address) == first
        second = issue()
        venue.process.send_signal(signal.SIGHUP)
        eventually(lambda: ssl.get_server_certificate(address) == second)
        assert client.order("still-here", 0, 1, 1).reason == 0


def test_every_command_has_help_with_an_example():
    def check(*path):
        text = pitside(*path, "--help").stdout
        assert not path or f"pitside {' '.join(path)}" in text.partition("Example:")[2], path
        listed = text.partition("Subcommands:")[2].partition("Example:")[0]
        for name in re.findall(r"^  ([a-z-]+) ", listed, re.M):
            check(*path, name)

    check()


def test_spinning_under_a_cpu_limit_is_warned_of(tmp_path):
    alone = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*alone, "true"]).returncode != 0:
        pytest.skip("this user may not make a mount namespace")
    (tmp_path / "cgroup.controllers").write_text("cpu\n")
    (tmp_path / "cpu").mkdir()
    (tmp_path / "cpu/cpu.cfs_quota_us").write_text("50000\n")
    script = 'mount --bind "$0" /sys/fs/cgroup && exec "$1" serve --spin --data "$0/data" --listen 0'
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*alone, "sh", "-c", script, tmp_path, PITSIDE], text=True, **pipes) as venue:
        venue.stdout.readline()
        venue.terminate()
        assert re.search("warning --spin .*a quota of 50000 us", venue.communicate()[1])
