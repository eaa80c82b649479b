"""The manual's Python, run as its reader would, and the package's types."""

import sys

from support.paths import BUILD, ROOT, shared_data
from support.programs import run
from support.python_package import examples, save_examples

import pitside


def test_the_guide_to_testing_a_bot(tmp_path):
    save_examples("docs/testing-bots.md", tmp_path)
    assert " 8 passed" in run(sys.executable, "-m", "pytest", "-p", "pitside.pytest_plugin", cwd=tmp_path)


def test_the_guide_to_testing_a_futures_bot(tmp_path):
    save_examples("docs/testing-futures.md", tmp_path)
    assert len((tmp_path / "test_liquidation.py").read_text().splitlines()) < 30
    assert "2 passed" in run(sys.executable, "-m", "pytest", "-p", "pitside.pytest_plugin", cwd=tmp_path)


def test_the_page_on_python(tmp_path):
    (tmp_path / "btcusdt_20240808.gz").symlink_to(shared_data("backtest/btcusdt_20240808.gz"))
    assert "<Result pnl=" in run(sys.executable, "-c", "\n".join(examples("docs/python.md")), cwd=tmp_path)
    assert "<svg" in (tmp_path / "best.html").read_text()


def test_mypy_passes_on_the_package_and_its_examples():
    checked = BUILD / "python/pitside", *ROOT.glob("examples/*.py")
    assert "no issues" in run(sys.executable, "-m", "mypy", "--cache-dir", BUILD / "mypy", *checked, cwd=ROOT)


def test_all_that_is_public_has_a_docstring():
    public = [getattr(pitside, name) for name in pitside.__all__ if name != "__version__"]
    members = [getattr(each, name) for each in public for name in vars(each) if name[0] != "_"]
    assert len(members) > 100 and [each for each in public + members if not each.__doc__] == []
