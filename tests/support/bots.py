"""Runs the real bots of tests/bots, each in its own environment and set up by its recipe in the manual."""

import contextlib
import os
import shutil
import subprocess
from decimal import Decimal

import pytest
from support.binance_api import recipe
from support.history import sql
from support.paths import BUILD, ROOT
from support.trading import eventually

HERE = ROOT / "tests" / "bots"
BOTS = [
    pytest.param("ccxt", "ccxt", id="ccxt"),
    pytest.param("sdk", "Binance's SDK", id="sdk"),
    pytest.param("freqtrade", "freqtrade", id="freqtrade", marks=pytest.mark.long),
    pytest.param("nautilus", "NautilusTrader", id="nautilus", marks=pytest.mark.long),
    pytest.param("hummingbot", "Hummingbot", id="hummingbot", marks=pytest.mark.long),
]


def keys_for(name, sandbox, folder):
    if name != "nautilus":
        return sandbox.keys["api_key"], sandbox.keys["secret"]
    private, public = folder / "private.pem", folder / "public.pem"
    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", private], check=True)
    subprocess.run(["openssl", "pkey", "-in", private, "-pubout", "-out", public], check=True)
    return sandbox.json("key", "bot", "--ed25519", public)["api_key"], private.read_text()


def set_up(name, heading, sandbox, folder, page="bots.md"):
    """Gives the bot's own folder."""
    folder = shutil.copytree(HERE / name, folder / name)
    shutil.copy(HERE / "books.py", folder)
    keys = keys_for(name, sandbox, folder)
    (folder / "recipe.py").write_text(f"url, api_key, secret = {(sandbox.url, *keys)!r}\n{recipe(heading, page)}")
    return folder


def await_history(sandbox):
    last = sandbox.admin("status")["seq"]
    eventually(lambda: sql(sandbox.data, "SELECT seq FROM progress")[0][0] >= last)


@contextlib.contextmanager
def running(name, folder, program="bot.py"):
    """Gives a function that waits until the bot has written one of some files, and says which."""
    python = BUILD / "bots" / name / "bin/python"
    assert python.exists(), "`./run test bots` and `./run test long bots` install the bots"
    log = folder / "bot.log"

    def first_of(files):
        return next((file for file in files if (folder / file).exists()), None)

    def wait_for(*files):
        eventually(lambda: first_of(files) or process.poll() is not None, seconds=240)
        assert first_of(files)
        return first_of(files)

    with log.open("w") as output:
        environment = os.environ | {"HOME": str(folder)}
        process = subprocess.Popen([python, program], cwd=folder, stdout=output, stderr=output, env=environment)
    try:
        yield wait_for
    finally:
        process.kill()
        process.wait()
        print(log.read_text()[-20_000:])


def exact(*amounts):
    """Several of the bots reckon in floating point."""
    return tuple(round(Decimal(amount), 8) for amount in amounts)
