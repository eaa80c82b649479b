"""The code of docs/testing-bots.md, run as its reader would."""

import os
import re
import subprocess
import sys

from support.paths import BUILD, ROOT


def test_the_guides_tests_pass(tmp_path):
    files = re.findall(r"```python\n# (\S+)\n(.*?)```", (ROOT / "docs/testing-bots.md").read_text(), re.DOTALL)
    for name, code in files:
        (tmp_path / name).write_text(code)
    environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    result = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0 and " 7 passed" in result.stdout, result.stdout + result.stderr
