"""CMake's FetchContent, from the git URL of this checkout's last commit."""

import json
import re

import pytest
from support.paths import ROOT
from support.programs import run


def configure(folder, example, *flags):
    """The manual's lines, before an example that is left as it is."""
    lines = re.search(
        r"```cmake\n(include\(FetchContent.*?)find_package", (ROOT / "docs/installing.md").read_text(), re.S
    )[1]
    lines = re.sub(r"GIT_REPOSITORY \S+", f"GIT_REPOSITORY {ROOT.as_uri()}", lines)
    lines = re.sub(r"GIT_TAG \S+", "GIT_TAG " + run("git", "rev-parse", "HEAD", cwd=ROOT).strip(), lines)
    heading = "cmake_minimum_required(VERSION 3.25)\nproject(user LANGUAGES CXX)\n"
    (folder / "CMakeLists.txt").write_text(f"{heading}{lines}add_subdirectory({ROOT}/examples/{example} example)\n")
    run("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", *flags)
    return folder / "build"


def test_a_project_gets_only_what_it_links(tmp_path):
    build = configure(tmp_path, "ipc")
    planned = run("ninja", "-C", build, "-t", "commands")
    assert set(re.findall(r"libpitside_(\w+)\.a", planned)) == {"base", "ipc"}
    assert "npm" not in planned and not (build / "CPackConfig.cmake").exists()
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_a_strategy_builds_and_backtests(tmp_path):
    build = configure(tmp_path, "strategy")
    run("cmake", "--build", build, "--parallel", "2")
    result = run(build / "example/my_trader", "backtest", "--strategy", "imbalance", "--seconds", "120", "--json")
    assert json.loads(result)["fills"] > 0
