"""A bare Debian 12 from debootstrap, with a normal user who has sudo."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.paths import ROOT
from support.programs import CACHE, run

# The language, and how this machine reaches the package registries.
INHERITED = ["LANG", "http_proxy", "https_proxy", "no_proxy", "NODE_EXTRA_CA_CERTS", "PIP_CERT"]

# Unlike a chroot, this leaves the user free to make namespaces.
PIVOT = """
mount --bind "$0" "$0"; cd "$0"
mount --types proc proc proc; mount --rbind /dev dev; mount --rbind /sys sys
[ -z "${PITSIDE_CCACHE:-}" ] || mount --bind --read-only "$PITSIDE_CCACHE" var/cache/ccache
pivot_root . mnt; umount --lazy mnt
exec "$@"
"""


def bootstrapped():
    home = CACHE / "debian-12"
    if not (home / "complete").exists():
        shutil.rmtree(home, ignore_errors=True)
        run("unshare", "--mount", "debootstrap", "--variant=minbase", "--include=sudo", "bookworm", home / "root")
        (home / "complete").touch()
    return home / "root"


class BareRoot:
    """With PITSIDE_CCACHE set to the folder of a compiler cache, it also has ccache, which reads that. It saves a whole
    build if this machine's packages are up to date."""

    def __init__(self, path):
        if os.geteuid() != 0:
            pytest.skip("only root may run debootstrap")
        self.path, self.home = path, path / "home/newcomer"
        run("cp", "--archive", bootstrapped(), path)
        for name in ["etc/hosts", "etc/resolv.conf"]:
            shutil.copyfile(Path("/") / name, path / name)
        run("cp", "--recursive", "/usr/local/share/ca-certificates", path / "usr/local/share")
        run("chroot", path, "useradd", "--create-home", "newcomer")
        (path / "etc/sudoers.d/newcomer").write_text("newcomer ALL=(ALL) NOPASSWD: ALL\n")
        (path / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")  # no package starts a service
        (path / "usr/sbin/policy-rc.d").chmod(0o755)

        self.environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.environment["PATH"] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        self.ccache = os.environ.get("PITSIDE_CCACHE")
        if self.ccache:
            (path / "var/cache/ccache").mkdir()
            self.environment |= {"CCACHE_DIR": "/var/cache/ccache", "CCACHE_CONFIGPATH": "/dev/null"}
            self.environment |= {"CCACHE_READONLY": "1", "CCACHE_TEMPDIR": "/tmp", "CI": os.environ.get("CI", "")}
            self.run("sudo apt-get update && sudo apt-get install --yes --no-install-recommends ccache")

    def clone(self):
        run("git", "clone", "--quiet", "--no-local", ROOT, self.home / "pitside")
        run("chroot", self.path, "chown", "--recursive", "newcomer:", "/home/newcomer")

    def command(self, script):
        alone = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", PIVOT, self.path]
        environment = self.environment | {"HOME": "/home/newcomer", "PATH": "/usr/local/bin:/usr/bin:/bin"}
        # A change of user clears the signal that --kill-child relies on.
        as_user = ["setpriv", "--reuid=newcomer", "--regid=newcomer", "--init-groups", "--pdeathsig=keep"]
        clean = ["env", "--ignore-environment", *map("=".join, environment.items())]
        return [*alone, *as_user, *clean, "bash", "-ec", f"cd; {script}"]

    def run(self, script):
        return run(*self.command(script), stdin=subprocess.DEVNULL)
