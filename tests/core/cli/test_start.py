"""What a command loads, which decides how soon it answers."""

import os
import subprocess
import sys

import pytest

from core.places.tables import open_table
from core.settings import OWN_PROCESS_SETTING, ROOT, SHIPPED_DATA
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.weather import weather_services

pytestmark = pytest.mark.slow

COMMAND = """
import sys
from core.cli.main import main
sys.exit(main() or print("\\n", *sys.modules))
"""
HEAVY = {"sklearn", "lightgbm", "streamlit", "joblib", "pyogrio", "pyproj", "h5py", "apprise", "shapefile"}
HEAVY |= {"scipy.stats", "scipy.optimize", "scipy.ndimage", "scipy.cluster"}


def last_words(script, *words, **settings):
    given = {name: value for name, value in os.environ.items() if name != OWN_PROCESS_SETTING} | settings
    printed = subprocess.check_output([sys.executable, "-c", script, *words], cwd=ROOT, env=given, text=True)
    return set(printed.splitlines()[-1].split())


@pytest.fixture(scope="module", autouse=True)
def tables_made():
    """Making one loads what opening it does not."""
    open_table("counties")


def test_ranking_a_file_loads_no_library_that_it_does_not_use():
    loaded = last_words(COMMAND, "rank", SHIPPED_DATA / "fires_template.csv")
    assert "pandas" in loaded
    assert not loaded & {*HEAVY, "requests"}


def test_ranking_the_feed_adds_only_the_network():
    with feed_server() as server, weather_services() as weather:
        server.serve_fires([wfigs_fire(1)])
        loaded = last_words(COMMAND, "rank", **server.settings() | weather.settings)
    assert "requests" in loaded
    assert not loaded & HEAVY


def test_our_own_process_loads_lightgbm_without_scikit_learn_and_can_still_import_that():
    script = """
import sys
from core.process import own_process
own_process()
from core.evaluation.lightgbm_loader import lightgbm
print(lightgbm.Booster.__name__, "sklearn" in sys.modules, end=" ")
from sklearn.svm import SVC
print(SVC.__name__)
"""
    assert last_words(script) == {"Booster", "False", "SVC"}


def test_a_callers_program_keeps_all_of_lightgbm():
    script = """
import sys
from core.cli.main import main
main(["rank", sys.argv[1]])
import core.evaluation.lightgbm_loader, lightgbm, sklearn.base
print(sklearn.base.is_classifier(lightgbm.LGBMClassifier()))
"""
    assert last_words(script, SHIPPED_DATA / "fires_template.csv") == {"True"}


def test_garbage_is_collected_at_the_usual_pace_once_the_start_is_over():
    script = """
import gc
from core.process import own_process
usual = gc.get_threshold()
own_process()
at_first, kept = gc.get_threshold(), [[] for _ in range(1_000_000)]
print(f"{at_first > usual}-{gc.get_threshold() == usual}")
"""
    assert last_words(script) == {"True-True"}
