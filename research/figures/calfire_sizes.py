"""What it does to a chance that the live feed takes CAL FIRE's size where it is larger than WFIGS's.

Training sees only WFIGS's sizes. For these fires that size alone gives far too low a chance, and the larger
size runs high, much as other chances did in those years. So few of them escalated that they cannot support a
correction of their own, and a size counts the same from either list.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from core.identity.reports import match_reports
from core.ignitions.model import Model
from core.ignitions.training.examples import Examples
from core.ignitions.training.sampling import states_at
from core.ignitions.training.walk_forward import predict
from core.sources.growth import with_growth
from core.sources.schema import FIRE_COLUMNS, TIME
from research.figures.fast_fires import seen_and_expected
from research.identity import calfire_incidents


def compare_sizes(
    data: Path, history: pd.DataFrame, examples: Examples, models: Mapping[int, Model]
) -> dict[str, Any]:
    """Each matched fire when CAL FIRE first showed more than WFIGS, while under the threshold and burning."""
    threshold = examples.recipe.threshold_acres
    fires = examples.fires[examples.fires["state"] == "CA"].reset_index(drop=True)
    theirs = calfire_incidents(data, list(models))
    records = pd.concat([fires[list(FIRE_COLUMNS)].assign(source="WFIGS"), theirs], ignore_index=True)
    pairs = match_reports(records)
    pairs = pairs[pairs["is_sure"] & (pairs["one"] < len(fires)) & (pairs["other"] >= len(fires))]
    row_of = pd.Series(pairs["one"].to_numpy(), records["fire_id"].array[pairs["other"].to_numpy()])

    listed = pd.read_parquet(data / "perimeters" / "calfire_incident_history.parquet")
    listed = listed[(listed["acres"] < threshold) & ~(listed["percent_contained"] >= 100)]
    listed = listed.join(row_of.rename("row"), on="fire_id", how="inner").reset_index(drop=True)
    asked = fires.iloc[listed["row"]].reset_index(drop=True)
    listed = listed.assign(fire_id=asked["fire_id"], as_of=listed["capture_time"].astype(TIME))
    states = states_at(history, asked, listed["as_of"]).drop_duplicates(["fire_id", "as_of"])
    larger = listed.groupby(["fire_id", "as_of"])["acres"].max().rename("larger")
    states = states.join(larger, on=["fire_id", "as_of"])
    states = states[(states["larger"] > states["acres"].fillna(0)) & ~(states["percent_contained"] >= 100)]
    states = states.drop_duplicates("fire_id").assign(outcome=lambda own: own["final_acres"] >= threshold)

    served = with_growth(pd.concat([states, states.assign(acres=states["larger"])])).iloc[1::2]
    return {
        name: seen_and_expected(
            pd.concat(predict(models[year], own) for year, own in rows.groupby(rows["discovered_at"].dt.year))
        )
        for name, rows in {"wfigs": states, "larger": served}.items()
    }
