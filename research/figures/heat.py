"""What satellite heat adds to the chance of escalation, in June and July 2026.

Each week is scored by weights fitted on the others, on top of `us-2025`, which saw none of them. No weather
is known for these fires. The term's form and the limits for matching pixels were chosen on the first four
weeks, and `after_choices` is the last three. Heights and recurring cells, which use no outcome, come from all
seven. `with_neighbors` adds the rule that needs the national feed, as the live board does.

`spots` looks every half hour through those last weeks, which played no part in the bar for listing a spot. A
report counts if it came within 24 hours and 8 km. The records hold no prescribed burns, of which the live
feed explains some. `hours_sooner` is over the first save that showed the report. Saves were two or three
hours apart, so in the West a live feed may leave little of that lead.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from core.decisions.board import score_reports
from core.heat.parallax import fit_heights
from core.heat.record import Heat
from core.heat.unreported import MERIDIAN, unreported_heat
from core.identity.pixels import REACH_KM
from core.ignitions.model import DEFAULT_MODEL, load_model, read_card
from core.ignitions.training.sampling import first_reports
from core.places.sphere import distance_km
from core.sources.history import feed_at
from core.sources.predictions import LARGE_ACRES
from core.study.heat_skill import heat_scorecard, heat_skill
from research.figures.escalation import flatten
from research.shipped_heat import UNSEEN_MODEL, season_heat, weighed_season

_CHOSEN_BEFORE = pd.Timestamp("2026-06-29", tz="UTC")  # no later fire played a part in any choice
_LAST_DAY = pd.Timestamp("2026-07-19", tz="UTC")  # of the reports
_LOOK_EVERY = "30min"
_REPORT_WITHIN = pd.Timedelta(hours=24)


def stated_figures() -> dict[str, float]:
    return flatten("heat", read_card(DEFAULT_MODEL)["heat"])


def published_figures(data: Path) -> dict[str, float]:
    heat = season_heat(data)
    history, rows, term = weighed_season(data, heat)
    first = rows[rows["is_benchmark"]]
    figures = heat_scorecard(rows, term) | {
        "after_choices": heat_skill(first[first["discovered_at"] >= _CHOSEN_BEFORE]),
        "as_scored": heat_skill(_as_served(first, heat)),
        "with_neighbors": heat_skill(_as_served(first, replace(heat, reports=first_reports(history)))),
        "spots": _spots(history, heat),
        "heights": _heights(data, first, heat),
    }
    return flatten("heat", figures)


def _as_served(first: pd.DataFrame, heat: Heat) -> pd.DataFrame:
    """By the road that `score` takes, with the weights that are shipped."""
    return score_reports(first, load_model(UNSEEN_MODEL), heat=heat)


def _spots(history: pd.DataFrame, heat: Heat) -> dict[str, dict[str, float]]:
    """Each spot as it would first have been listed, and the first wildfire report that followed near it."""
    history = history[history["seen_to"] >= _CHOSEN_BEFORE]
    moments = pd.date_range(_CHOSEN_BEFORE, _LAST_DAY, freq=_LOOK_EVERY, inclusive="left")
    listed = (unreported_heat(heat, at, feed_at(history, at)).assign(listed_at=at) for at in moments)
    spots = pd.concat(listed).drop_duplicates("spot_id").reset_index(drop=True)
    pairs = spots.reset_index().merge(first_reports(history), "cross", suffixes=("", "_report"))
    sooner = pairs["as_of"] - pairs["listed_at"]
    km = distance_km(
        pairs["latitude"], pairs["longitude"], pairs["latitude_report"], pairs["longitude_report"]
    )
    pairs = pairs.assign(hours=sooner / pd.Timedelta(hours=1))
    followed = pairs[(km <= REACH_KM) & sooner.between(pd.Timedelta(0), _REPORT_WITHIN)].groupby("index")
    spots = spots.assign(hours=followed["hours"].min(), acres=followed["final_acres"].max())
    return {
        side: {
            "a_day": len(own) / (_LAST_DAY - _CHOSEN_BEFORE).days,
            "reported": own["hours"].notna().mean(),
            "large": (own["acres"] >= LARGE_ACRES).mean(),
            "hours_sooner": own["hours"].median(),
        }
        for side, own in spots.groupby(np.where(spots["longitude"] < MERIDIAN, "west", "east"))
    }


def _heights(data: Path, fires: pd.DataFrame, heat: Heat) -> dict[str, float]:
    """At the fires, against a survey that the fit never saw."""
    ground = pd.read_parquet(data / "reports" / "gridmet_elevation_4km.parquet")
    place = ["latitude", "longitude"]
    surveyed = ground["elevation"].to_numpy()[KDTree(ground[place]).query(fires[place])[1]] / 1000
    fitted = np.nan_to_num(fit_heights(heat.pixels).at(fires["latitude"], fires["longitude"])["height_km"])
    return {"mean_km": surveyed.mean(), "error_km": np.abs(fitted - surveyed).mean()}
