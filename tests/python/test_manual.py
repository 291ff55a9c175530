"""The manual's scripts must print what their last comment says."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPTS = [
    pytest.param(script, id=f"{page}-{number}")
    for page in ("docs/python.md", "docs/recipes.md")
    for number, script in enumerate(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_prints_what_the_manual_says(script):
    for package in ("dolfinx", "slepc4py"):
        if package in script and not importlib.util.find_spec(package):
            pytest.skip(f"{package} is missing")
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=os.environ)
    assert (run.stdout + run.stderr).strip() == script.rpartition("# ")[2].strip()
