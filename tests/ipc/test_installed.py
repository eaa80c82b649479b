"""The installed `pitside::ipc`, used by a project outside the checkout: the example."""

import os
import subprocess
from subprocess import PIPE

from support.paths import BUILD, ROOT


def test_the_example_builds_against_the_installed_package_and_joins_two_processes(tmp_path):
    for arguments in [
        ["--install", BUILD, "--prefix", tmp_path, "--component", "transport"],
        ["-G", "Ninja", "-S", ROOT / "examples/ipc", "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={tmp_path}"],
        ["--build", tmp_path / "build"],
    ]:
        subprocess.run(["cmake", *arguments], check=True)

    ring, name = tmp_path / "build/ring", f"example-{os.getpid()}"
    with subprocess.Popen([ring, "write", name], stdin=PIPE, stdout=PIPE, text=True) as writer:
        assert writer.stdout.readline() == "ready\n"
        with subprocess.Popen([ring, "read", name], stdout=PIPE, text=True) as reader:
            print(1, file=writer.stdin, flush=True)
            assert reader.stdout.readline() == "1\n"
            writer.communicate("2 3")
            assert reader.stdout.read() == "2\n3\n"
