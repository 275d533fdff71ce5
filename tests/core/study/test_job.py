import pytest

from core.errors import UserError
from core.ignitions.training.examples import Recipe
from core.sources.options import ReadOptions
from core.study.job import TrainingJob, running_job, start_job

pytestmark = pytest.mark.slow


def job(name, may_replace=False):
    return TrainingJob(["absent.csv"], name, ReadOptions(), Recipe(), None, may_replace)


@pytest.mark.parametrize("name", ["", "../us", "a/b", "US", "x" * 41])
def test_a_name_cannot_leave_the_models_folder_or_hide_a_shipped_model(home, name):
    with pytest.raises(UserError, match=r"[Nn]ame"):
        start_job(job(name, may_replace=True))


def test_a_model_is_replaced_only_when_that_is_allowed(home):
    (folder := home / "models" / "mine").mkdir(parents=True)
    for name in ("arrays.npz", "parts.json", "card.json"):
        (folder / name).touch()
    with pytest.raises(UserError, match="already a model"):
        start_job(job("mine"))
    start_job(other_case := job("MINE", may_replace=True)).join()
    assert other_case.folder == folder


def test_a_stopped_or_failed_job_says_why_and_frees_the_server(home):
    stopped, failed = job("one"), job("two")
    stopped.stop()
    for one in (stopped, failed):
        thread = start_job(one)
        assert running_job() is one
        thread.join()
    assert running_job() is None
    assert "Stopped" in str(stopped.error)
    assert "absent.csv" in str(failed.error)
    assert not (failed.is_running or failed.is_trained)
