import os
import signal
import subprocess
import sys

import joblib
import numpy as np
import psutil
import pytest

from core.ignitions.model import load_model
from core.settings import ROOT
from core.study.train import train
from tests.support.records import simulated_records

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        joblib.cpu_count() < 2 or sys.platform == "win32", reason="needs two cores, and signals"
    ),
]


@pytest.fixture
def training(request, home, tmp_path):
    simulated_records(1500).to_csv(records := tmp_path / "records.csv", index=False)
    name = getattr(request, "param", "train")
    command = [sys.executable, "-m", "core.cli", name, records, "--output", tmp_path / "model"]
    # As from a terminal. A job that a script put in the background inherits a deafness to Ctrl-C.
    own = {"process_group": 0, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **own) as process:
        assert process.stderr.readline().startswith("Reading")
        yield process


def test_workers_fit_the_model_that_one_process_fits(training, tmp_path):
    assert psutil.Process(training.pid).children()
    alone = train(tmp_path / "records.csv", tmp_path / "alone")
    assert training.wait() == 0
    shared = load_model(tmp_path / "model")
    assert shared.booster.text == alone.booster.text
    assert np.allclose(shared.network.hidden_weights, alone.network.hidden_weights, rtol=0, atol=1e-12)
    assert shared.card["backtest"] == load_model(tmp_path / "alone").card["backtest"]


def test_ctrl_c_stops_it_without_a_traceback(training):
    os.killpg(training.pid, signal.SIGINT)
    assert "Traceback" not in training.stderr.read()
    assert training.wait() == 130


@pytest.mark.parametrize("training", ["train", "study"], indirect=True)
def test_workers_end_with_a_command_that_is_killed(training):
    assert psutil.Process(training.pid).children()
    training.kill()
    training.wait()
    _, said = training.communicate(timeout=60)  # a worker that lived on would hold the pipe open
    assert "Saved" not in said
