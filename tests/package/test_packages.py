"""The Debian packages and the tarball."""

import re
import shutil

import pytest
from support.bare_root import BareRoot
from support.programs import run

# The main job, from the installed files alone. $1 is the prefix.
TRADE = """
export PATH=$1/bin:$PATH
coproc pitside serve --listen 127.0.0.1:0
trap "kill $!; wait" EXIT
read -r _ <&"${COPROC[0]}"
pitside send "$1/share/doc/pitside/examples/first-trade.jsonl" | grep -q '"trade"'
"""


def test_the_tarball_trades_wherever_it_is_moved_with_its_own_libraries(packages, tmp_path):
    run("tar", "--extract", "--file", *packages.glob("*.tar.gz"), cwd=tmp_path)
    (unpacked,) = tmp_path.iterdir()
    moved = unpacked.rename(tmp_path / "some other place")
    run("bash", "-ec", TRADE, "trade", moved, cwd=tmp_path)

    of_the_system = set(re.findall(r"(\S+)\.so\S* => /(?:usr/)?lib", run("ldd", moved / "bin/pitside")))
    assert of_the_system <= {"libc", "libm", "libresolv", "libgcc_s", "libstdc++"}
    notices = moved / "share/doc/pitside/libraries"
    assert len([*notices.glob("*/copyright")]) == len((notices / "versions.tsv").read_text().splitlines()) > 10


def test_apt_would_install_the_debian_packages_and_their_program_trades(packages, tmp_path):
    files = sorted(packages.glob("*.deb"))
    planned = re.findall(r"^Inst (\S+)", run("apt-get", "install", "--simulate", "--reinstall", *files), re.M)
    assert {"pitside", "libpitside-dev"} <= set(planned)
    assert "liburing" in run("dpkg-deb", "--field", files[1], "Depends")
    run("dpkg-deb", "--extract", files[1], tmp_path)
    run("bash", "-ec", TRADE, "trade", tmp_path / "usr", cwd=tmp_path)


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_each_works_on_a_bare_debian(packages, tmp_path):
    root = BareRoot(tmp_path / "root")
    for file in [*packages.glob("*.deb"), *packages.glob("*.tar.gz")]:
        shutil.copy(file, root.home)
    root.run(f"mkdir one; cd one; tar -xf ../*.tar.gz; set -- $PWD/pitside-*; {TRADE}")

    install = "sudo apt-get install --yes --no-install-recommends"
    root.run(f"sudo apt-get update; {install} ./pitside_*.deb; mkdir two; cd two; set -- /usr; {TRADE}")
    backtest = root.run(f"""
        {install} ./libpitside-dev_*.deb cmake g++ make
        cmake -S /usr/share/doc/pitside/examples/strategy -B build; cmake --build build
        build/my_trader backtest --strategy imbalance --seconds 120 --json""")
    assert re.search(r'"fills":[1-9]', backtest)
