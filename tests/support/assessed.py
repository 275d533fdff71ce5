"""Small tables of fires, each named by its keyword, that differ from a usual fire only where a test says."""

import numpy as np
import pandas as pd

from core.sources.schema import conform

NOW = pd.Timestamp("2026-07-10T22:00Z")


def ago(hours):
    return NOW - pd.Timedelta(hours=hours)


def reports(**fires):
    usual = {"latitude": 39.6, "longitude": -121.5, "discovered_at": ago(1), "acres": 5.0}
    return conform(
        pd.DataFrame([usual | {"fire_id": key, "name": key} | fire for key, fire in fires.items()])
    )


def assessed(**fires):
    """As `assess_fires` would give them, with chances that the test chooses."""
    usual = {"status": "scored", "probability": 0.05, "is_new": True, "needs_size_up": False, "region": None}
    usual |= {"people_nearby": 0.0, "red_flag": None, "is_critical_weather": False, "has_left_feed": False}
    usual |= {"as_of": NOW, "fault": None, "duplicate_id": None}
    usual |= {"age_hours": 1.0, "heat_state": "none", "heat_mw": 0.0}
    usual |= {"is_stale_call": False, "is_lately_hot": False, "is_heat_ignored": False}
    usual |= {"is_size_ignored": False}
    table = reports(**{key: usual | fire for key, fire in fires.items()})
    return table.assign(
        probability=table["probability"].where(table["status"] == "scored", np.nan),
        red_flag=table["red_flag"].astype("boolean"),
        has_chance=(table["status"] == "scored") & ((table["acres"] > 0) | table["is_lately_hot"]),
    )
