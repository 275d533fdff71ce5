"""Whom each fire threatens, taken alone. It orders the fires of the Threat page, and of the board."""

import numpy as np
import pandas as pd

from .chances import ThreatModels
from .forecast import WORTH_NAMING
from .people import TOWN_PEOPLE_PER_KM2, TOWN_RADIUS_KM, people_counted_once, people_expected
from .threat import Survey

WITHIN_HOURS = 24
MOST_NAMED = 2

_BATCH_FIRES = 200
_OF_ZONES = ["geometry", "population", "counted", "is_town", "is_estimate"]
_MOST_OF_A_CITY = np.pi * TOWN_RADIUS_KM[1] ** 2 * TOWN_PEOPLE_PER_KM2


def exposure(ground: Survey, models: ThreatModels, radius_km: float) -> pd.DataFrame:
    """By fire: `people_threatened` within a day of its `as_of`, and the places that it `threatens` most.

    A small fire threatens people only if it escalates, so no zone counts for more than that chance. The
    names go by the fire's own chances, as its forecast gives them. Where a list has few figures for people,
    a zone with none counts as a usual one.
    """
    fires = ground.fires
    fire = fires.index.get_indexer(ground.pairs["fire_id"])
    is_active = (fire >= 0) & fires["inactive"].isna().to_numpy()[fire]
    pairs, fire = ground.pairs[is_active], fire[is_active]
    ahead = WITHIN_HOURS + ((fires["as_of"] - fires["time"]) / pd.Timedelta(hours=1)).fillna(0).to_numpy()
    chance = models.curves(pairs, radius_km, ahead[fire, None])[:, 0]
    most = fires["escalation"].fillna(1.0 - fires["is_minor"]).to_numpy()
    pairs = pairs[["zone", "gap_km"]].assign(fire=fire, chance=chance, share=np.minimum(chance, most[fire]))

    zones = ground.zones
    zones = zones.assign(
        counted=zones["population"] if zones["is_town"].all() else people_counted_once(zones)
    )
    # A city is drawn no wider than a set radius, and one small fire cannot threaten all the rest of it.
    zones["counted"] = zones["counted"].mask(
        zones["is_town"] & (zones["counted"] > _MOST_OF_A_CITY), _MOST_OF_A_CITY
    )
    usual = zones["counted"].median() if zones["counted"].notna().any() else 1
    zones["counted"] = zones["counted"].fillna(pd.Series(usual, zones.index).mask(zones["is_town"], 0))
    people = pd.Series(_people(pairs, zones[_OF_ZONES], len(fires)), fires.index)

    named = pairs[pairs["chance"] >= WORTH_NAMING].sort_values(["chance", "gap_km"], ascending=[False, True])
    named = named.groupby("fire").head(MOST_NAMED)
    labels = zones["name"].fillna(zones["zone_id"]).array[named["zone"]]
    names: list[list[str]] = [[] for _ in range(len(fires))]
    for row, label in zip(named["fire"].tolist(), labels.tolist(), strict=True):
        names[row].append(label)
    threatens = pd.Series([", ".join(own) if own else None for own in names], fires.index, "str")
    return pd.DataFrame({"people_threatened": people.where(fires["inactive"].isna()), "threatens": threatens})


def _people(pairs: pd.DataFrame, zones: pd.DataFrame, fires: int) -> np.ndarray:
    """`people_expected` of each `fire`, a row number, from its `share` of each `zone`."""
    people = np.zeros(fires)
    for _, batch in pairs.groupby(pairs["fire"] // _BATCH_FIRES):
        (rows, row), (own, column) = (np.unique(batch[key], return_inverse=True) for key in ("zone", "fire"))
        shares = np.zeros((len(rows), len(own)))
        shares[row, column] = batch["share"].fillna(0)
        people[own] = people_expected(
            zones.iloc[rows], pd.DataFrame(shares, zones.index[rows], copy=False)
        ).sum()
    return people
