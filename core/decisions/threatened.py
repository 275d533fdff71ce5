"""Whom each new fire on the board threatens, by the threat model for a report and its heat."""

from datetime import datetime

import pandas as pd

from ..heat.measures import with_heat
from ..heat.record import Heat
from ..ignitions.model import Model
from ..sources.maps.perimeter_series import conform_perimeters
from ..zones.chances import load_threat_models
from ..zones.exposure import exposure
from ..zones.geometry import boxes_around
from ..zones.people import town_zones
from ..zones.states import fire_states
from ..zones.threat import DEFAULT_RADIUS_KM, REACH_KM, survey

THREAT_COLUMNS = ["threatens", "people_threatened"]

_NO_PERIMETERS = conform_perimeters(pd.DataFrame())


def whom_threatened(
    assessed: pd.DataFrame, model: Model, heat: Heat | None, replayed: datetime | None = None
) -> pd.DataFrame:
    """THREAT_COLUMNS for each row of `assess_fires`: its `exposure`, against towns, at the default radius.

    They are missing for a fire that is not new, or not burning.
    """
    is_asked = assessed["is_new"] & assessed["status"].isin(["scored", "already_large"])
    fires = fire_states(_NO_PERIMETERS, with_escalation(assessed[is_asked], model), heat=heat)
    # As far as `survey` reaches, or a town would count for a fire only when it lay near another.
    towns = town_zones(boxes_around(fires["extent"].to_numpy(), REACH_KM))
    ground = survey(_NO_PERIMETERS, towns, fires=fires)
    found = exposure(ground, load_threat_models(replayed=replayed), DEFAULT_RADIUS_KM)
    return found[THREAT_COLUMNS].reindex(assessed["fire_id"].where(is_asked)).set_axis(assessed.index)


def with_escalation(scored: pd.DataFrame, model: Model) -> pd.DataFrame:
    """Scored fires, with their chances as `fire_states` takes them."""
    is_heated = scored["heat_state"].notna() & (scored["status"] == "scored")
    unheated = scored["probability"].copy()
    if is_heated.any():
        unheated[is_heated] = model.chances(with_heat(scored[is_heated], None))[0]
    return scored.assign(escalation=scored["probability"], escalation_without_heat=unheated)
