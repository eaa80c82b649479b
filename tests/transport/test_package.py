"""The installed package, used by a project outside the checkout: the examples."""

import shutil
import subprocess
import urllib.request

from support.paths import BUILD, ROOT

VENUE_ONLY = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ["CLI11", "simdjson", "tomlplusplus", "GTest"]]


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_transport_configures_without_the_venues_dependencies(tmp_path):
    run("cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path, "-DPITSIDE_TRANSPORT_ONLY=ON", *VENUE_ONLY)
    assert "isal" not in (tmp_path / "CMakeCache.txt").read_text()


def test_the_examples_build_and_run_against_the_installed_package(tmp_path):
    prefix, source, build = tmp_path / "prefix", tmp_path / "source", tmp_path / "build"
    run("cmake", "--install", BUILD, "--prefix", prefix, "--component", "transport")
    shutil.copytree(ROOT / "examples/transport", source)
    # One example also includes every installed header, none of which may need one that is not.
    with (source / "codec.cpp").open("a") as example:
        example.writelines(f'#include "{header}"\n' for header in sorted(prefix.rglob("*.hpp")))
    without_boost = "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON"
    run("cmake", "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", without_boost, *VENUE_ONLY)
    run("cmake", "--build", build)

    assert run(build / "codec") == "hello\n"
    with subprocess.Popen([build / "relay", "0"], stdout=subprocess.PIPE, text=True) as relay:
        try:
            url = relay.stdout.readline().split()[1]
            with subprocess.Popen([build / "feeds", "subscribe", url], stdout=subprocess.PIPE, text=True) as feeds:
                first = feeds.stdout.readline()
                feeds.kill()
            assert first == "0 subscribe\n"
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(url.replace("ws", "http") + "/metrics") as page:
                assert 'pitside_websocket_opened_total{role="server"} 1' in page.read().decode()
        finally:
            relay.kill()
