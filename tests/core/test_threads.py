import json
import os
import subprocess
import sys
import threading

import pytest

from core.settings import ROOT
from core.threads import in_threads

POOLS = "import json, lightgbm, threadpoolctl; print(json.dumps(threadpoolctl.threadpool_info()))"


@pytest.mark.slow
@pytest.mark.parametrize("entry", ["core.cli.main", "app"])
def test_commands_and_the_server_leave_no_library_a_pool_that_could_spin(entry):
    settings = os.environ | {"OMP_NUM_THREADS": "4", "OPENBLAS_NUM_THREADS": "4"}
    printed = subprocess.check_output(
        [sys.executable, "-c", f"import {entry}; {POOLS}"], cwd=ROOT, env=settings
    )
    assert {pool["num_threads"] for pool in json.loads(printed)} == {1}


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_results_keep_their_order(count):
    assert list(in_threads(str, range(count))) == [str(number) for number in range(count)]


def test_a_cap_on_cores_caps_the_threads(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    first, *others = in_threads(lambda _: threading.get_ident(), range(200))
    assert first == threading.get_ident()
    assert len(set(others)) == 1


def test_a_failure_reaches_the_reader():
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda number: 1 / number, [3, 2, 1, 0, 1]))
