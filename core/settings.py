"""Settings from the environment, and where the shipped files are."""

import os
from pathlib import Path

from platformdirs import user_data_path

ROOT = Path(__file__).resolve().parent.parent
SHIPPED_MODELS = ROOT / "models"
SHIPPED_DATA = ROOT / "data"
LAUNCHER_SETTING = "SECOND_ENGINE_LAUNCHER_PID"  # set by the launcher, for the server that it starts
OWN_PROCESS_SETTING = "SECOND_ENGINE_OWN_PROCESS"  # set by `own_process`, and inherited by its workers


def home() -> Path:
    """The folder for logs, caches and trained models. It may not exist yet."""
    return Path(os.environ.get("SECOND_ENGINE_HOME") or user_data_path("second-engine", appauthor=False))


def is_offline() -> bool:
    """Whether every network call is forbidden."""
    return os.environ.get("SECOND_ENGINE_OFFLINE", "").lower() not in ("", "0", "false", "no")


def feed_url(name: str, default: str) -> str:
    """A feed's address: `SECOND_ENGINE_<NAME>_URL`, or the publisher's own."""
    return os.environ.get(f"SECOND_ENGINE_{name.upper()}_URL") or default


def public_url() -> str:
    """The dashboard's address as others reach it, for links in alerts and layers. Empty if it is not set."""
    return os.environ.get("SECOND_ENGINE_PUBLIC_URL", "").strip().rstrip("/")
