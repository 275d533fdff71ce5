"""The libraries that the default install leaves out, and the message that says how to add them."""

from importlib.util import find_spec

from .errors import UserError
from .settings import ROOT

# By the extra's name in pyproject.toml: each library's module and name.
EXTRAS = {
    "tuning": {"optuna": "Optuna"},
    "geodatabase": {"pyogrio": "GDAL"},
    "wids": {"xgboost": "XGBoost", "catboost": "CatBoost"},
    "examples": {"librosa": "librosa", "pywt": "PyWavelets"},
}


def lacking_extra(extra: str, job: str) -> str | None:
    """What to tell a user who wants `job` done without the extra. None if it is installed."""
    if all(map(find_spec, EXTRAS[extra])):
        return None
    how = (
        f'in Second Engine\'s folder, run: pip install -e ".[{extra}]"'
        if (ROOT / "pyproject.toml").is_file()
        else f'run: pip install "second-engine[{extra}]"'
    )
    return f"{job} needs the {extra} extra ({' and '.join(EXTRAS[extra].values())}). To add it, {how}"


def require_extra(extra: str, job: str) -> None:
    """Call it before the work starts."""
    if message := lacking_extra(extra, job):
        raise UserError(message)
