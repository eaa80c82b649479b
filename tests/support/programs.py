"""Outside programs: running one, and installing into the cache those that Debian lacks."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pitside"
CONDA_FORGE = {
    "actionlint": "actionlint=1.7.12",
    "docker-compose": "docker-compose=5.5.1",
    "kube-apiserver": "kubernetes-server=1.34.3",
    "kubectl": "kubernetes-client=1.34.3",
}


def run(*command, **options):
    """What it printed, once it has succeeded."""
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-10000:] + result.stderr[-10000:]
    return result.stdout


def from_conda_forge(program):
    home = CACHE / ("tools-" + "-".join(package.partition("=")[2] for package in CONDA_FORGE.values()))
    if not (home / "complete").exists():
        if not shutil.which("micromamba"):
            pytest.skip(f"{program} is installed by micromamba, which is missing")
        run("micromamba", "create", "--yes", "--prefix", home, "--channel", "conda-forge", *CONDA_FORGE.values())
        (home / "complete").touch()
    return home / "bin" / program


def promtool():
    """Its package is only unpacked, as installing it would start a Prometheus that listens on every interface."""
    if found := shutil.which("promtool") or shutil.which(CACHE / "promtool"):
        return found
    package = "promtool" if run("apt-cache", "search", "--names-only", "^promtool$") else "prometheus"
    with tempfile.TemporaryDirectory() as folder:
        run("apt-get", "download", package, cwd=folder)
        run("dpkg-deb", "--extract", *Path(folder).glob("*.deb"), folder)
        return shutil.move(Path(folder) / "usr/bin/promtool", CACHE / "promtool")
