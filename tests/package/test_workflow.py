"""The hosted workflow. No test runs it."""

import re

from support.paths import ROOT
from support.programs import from_conda_forge, run

WORKFLOW = ROOT / ".github/workflows/ci.yml"


def test_actionlint_accepts_it():
    run(from_conda_forge("actionlint"), WORKFLOW)


def test_it_runs_what_the_local_ci_does_and_makes_the_packages():
    commands = re.search(r"command: \[(.*)\]", WORKFLOW.read_text())[1].split(", ")
    assert set(commands) == {*re.findall(r"\./run (.*)", (ROOT / ".ci/run").read_text()), "package"}
