import socket
import subprocess

import pytest
from support.practice import Practice


@pytest.fixture
def sandbox(tmp_path):
    interfaces = [name for _, name in socket.if_nameindex() if has_address(name)]
    assert interfaces == ["lo"], "these bots know real exchanges' names: run them under scripts/loopback.sh"
    with Practice(tmp_path, "sandbox", "--traders") as venue:
        yield venue


def has_address(interface):
    return bool(subprocess.check_output(["ip", "-oneline", "address", "show", "dev", interface]))
