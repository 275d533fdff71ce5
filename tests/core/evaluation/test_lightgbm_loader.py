import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from core.settings import SHIPPED_DATA
from tests.support.records import simulated_records

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
PAGES = """
import streamlit as st
from streamlit.testing.v1 import AppTest
from ui.shell.frame import PAGES
type(st.context).cookies = {}  # AppTest gives a mock
app = AppTest.from_file("app.py", default_timeout=60)
for title, script in PAGES.items():
    app.switch_page(script).run()
    print(title, len(app.exception), *[error.value for error in app.error])
"""


@pytest.fixture
def without_openmp(tmp_path):
    """Runs Python where importing LightGBM fails as it does on a Mac with no libomp."""
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: @rpath/libomp.dylib')")
    settings = os.environ | {"PYTHONPATH": str(tmp_path)}
    return lambda *words: subprocess.run(
        [sys.executable, *words], cwd=ROOT, env=settings, capture_output=True, text=True
    )


@pytest.mark.parametrize("command", ["score", "rank"])
def test_scoring_does_without(without_openmp, cli, command):
    words = command, SHIPPED_DATA / "fires_template.csv"
    run = without_openmp("-m", "core.cli", *words)
    assert (run.returncode, run.stdout) == (0, cli(*words).out)


def test_training_says_what_to_install(without_openmp, tmp_path):
    simulated_records().to_csv(tmp_path / "records.csv", index=False)
    run = without_openmp("-m", "core.cli", "train", tmp_path / "records.csv", "--output", tmp_path / "model")
    assert run.returncode == 2
    assert "brew install libomp" in run.stderr
    assert "Traceback" not in run.stderr


def test_the_board_opens_and_no_page_shows_a_traceback(without_openmp):
    shown = without_openmp("-c", PAGES).stdout
    assert shown.startswith("Board 0\n")
    assert re.findall(r"^[A-Za-z ]+ (\d+)", shown, re.MULTILINE) == ["0"] * (
        1 + len(list(ROOT.glob("pages/[A-Z]*.py")))
    )


def test_no_module_goes_round_the_plain_error():
    direct = re.compile(r"^ *(import|from) lightgbm", re.MULTILINE)
    found = [path for path in (ROOT / "core").rglob("*.py") if direct.search(path.read_text("utf-8"))]
    assert found == [ROOT / "core" / "evaluation" / "lightgbm_loader.py"]
