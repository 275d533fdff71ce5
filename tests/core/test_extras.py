import io
import tomllib
import zipfile

import pytest

from core.errors import UserError
from core.extras import EXTRAS, lacking_extra
from core.ignitions.training.examples import Recipe
from core.settings import ROOT
from core.sources.maps.reader import read_shapes
from core.sources.options import ReadOptions
from core.study.job import TrainingJob, running_job, start_job
from core.study.plan import Plan


@pytest.fixture
def bare(monkeypatch):
    monkeypatch.setattr("core.extras.find_spec", lambda name: None)


def test_every_extra_that_a_message_names_can_be_installed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["optional-dependencies"].keys() >= EXTRAS.keys()


def test_an_installed_extra_needs_no_message():
    assert lacking_extra("tuning", "A study") is None


def test_a_clone_is_told_to_stay_editable_and_a_package_to_name_itself(bare, monkeypatch, tmp_path):
    assert lacking_extra("tuning", "A study").endswith('pip install -e ".[tuning]"')
    monkeypatch.setattr("core.extras.ROOT", tmp_path)
    assert lacking_extra("tuning", "A study").endswith('pip install "second-engine[tuning]"')


def test_a_study_names_its_extra_before_it_reads_a_file(bare, cli, tmp_path):
    refused = cli("study", tmp_path / "absent.csv", "--output", tmp_path / "study")
    assert (refused.code, "[tuning]" in refused.err) == (2, True)


def test_a_job_with_a_study_is_refused_before_it_trains(bare):
    with pytest.raises(UserError, match=r"\[tuning\]"):
        start_job(TrainingJob([], "mine", ReadOptions(), Recipe(), Plan()))
    assert running_job() is None


def test_a_geodatabase_names_its_extra_and_the_formats_that_need_none(bare):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("Zones.gdb/a00000001.gdbtable", b"\x03\0\0\0")
    with pytest.raises(UserError, match=r"GeoPackage or a shapefile.*\[geodatabase\]"):
        read_shapes(packed)
