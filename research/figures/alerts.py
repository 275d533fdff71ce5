"""What the default triggers for places would have sent in June and July 2026.

- A **large** fire was found in the period, was reported within 10 km of the town's edge, and had a last
  size of 100 acres or more. Records that the board ever merged are one fire. It counts for each such town.
- It was **told** if the town had an alert about it, or about a spot that proved to be its heat. The **gain**
  is the hours from that alert until the feed first showed 100 acres, and 0 if it was never told.
- An alert is **needless** unless its fire, or its spot's, had a last size of 100 acres or more.

The limits were chosen on June, and July 1 to 19 was then scored once, with only what was public at each
moment. Reaching 100 acres is itself a trigger, so nearly all large fires are told; with so few, all of 24
shows only a share over 86%. The feed was saved every two or three hours, so heat will gain less in service.
The replay has no perimeters, wind or orders.

Chances are from `us-2025`, whose heat weights leave out each fire's week. The threat model saw other weeks of
this summer, but not a moment's week or the one before. The list of false heat and the limits for matching
heat were fitted on this summer.

Without heat, a fire with no size is rarely told. A replay of January 7, 2025, which has none, tells Pacific
Palisades only once the saved feed shows 2,920 acres, and does not tell Altadena that evening.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.evaluation.intervals import Estimate, block_bootstrap, degree_blocks
from core.identity.reports import components
from core.ignitions.model import load_model
from core.places.counties import locate
from core.places.towns import towns
from core.sources.history import read_history
from core.sources.my_places import DEFAULT_TRIGGER_KM
from core.sources.predictions import LARGE_ACRES
from core.watch.places_fires import as_zones, spots_at_places
from core.watch.places_rules import size_steps, spot_levels
from core.watch.places_search import town_places
from research.figures.alerts_season import Season, replay_season
from research.figures.escalation import flatten
from research.shipped_heat import UNSEEN_MODEL, season_heat

WESTERN_STATES = ["AZ", "CA", "CO", "ID", "MT", "NM", "NV", "OR", "UT", "WA", "WY"]
_EDGES = pd.to_datetime(["2026-06-01", "2026-07-01", "2026-07-20"], utc=True)  # the reports end on July 19
JUNE, JULY = (_EDGES[0], _EDGES[1]), (_EDGES[1], _EDGES[2])
RIVAL_ACRES = 10

_FOLLOWED_FOR = pd.Timedelta(days=3)  # so that the last fires can be told
_MONTH, _HOUR = pd.Timedelta(days=30), pd.Timedelta(hours=1)


def published_figures(data: Path) -> dict[str, float]:
    history, heat, zones = season_history(data), season_heat(data), western_towns()
    model, seats = load_model(UNSEEN_MODEL), zones[zones["is_seat"]].reset_index(drop=True)
    june = replay_season(history, heat, seats, model, *JUNE)
    july = replay_season(history, heat, zones, model, JULY[0], JULY[1] + _FOLLOWED_FOR)
    return figures_of(june, july, history, zones)


def figures_of(june: Season, july: Season, history: pd.DataFrame, zones: pd.DataFrame) -> dict[str, float]:
    """The seats are watched from June on. The other towns start in July, as a new user would."""
    season = Season(pd.concat([june.fires, july.fires]), pd.concat([june.spots, july.spots]))
    outcomes, seats = outcomes_of(season, history), zones[zones["is_seat"]]
    sent = {name: alerts_sent(held) for name, held in ({"ours": ours(season)} | rivals(season)).items()}
    trials = {"june": (seats, *JUNE), "july": (seats, *JULY), "towns": (zones, *JULY)}
    figures = {
        trial: {name: scorecard(alerts, outcomes, *asked) for name, alerts in sent.items()}
        | {"places": len(asked[0])}
        for trial, asked in trials.items()
    }
    return flatten("alerts", figures)


def season_history(data: Path) -> pd.DataFrame:
    return read_history(sorted((data / "season-2026").glob("wfigs_*.parquet")))


def western_towns() -> pd.DataFrame:
    """As `as_zones`. No dependency lists county seats, so each county's largest town `is_seat`."""
    found = towns()[towns()["state"].isin(WESTERN_STATES)].sort_values(
        "population", ascending=False, kind="stable"
    )
    found = found.reset_index(drop=True)
    county = locate(found["latitude"], found["longitude"])
    is_seat = ~county.duplicated() & county["state"].isin(WESTERN_STATES)
    zones = as_zones(town_places(found)).assign(
        is_seat=is_seat, block=degree_blocks(found["latitude"], found["longitude"])
    )
    return zones.drop_duplicates("zone_id", ignore_index=True)


def ours(season: Season) -> pd.DataFrame:
    """Each notice that held: `as_of`, `place_id`, `ids`, `level` and `acres`."""
    spots = season.spots.assign(ids=[(key,) for key in season.spots["spot_id"]], level=spot_levels)
    return pd.concat([season.fires[season.fires["level"] > 0], spots])[
        ["as_of", "place_id", "ids", "level", "acres"]
    ]


def rivals(season: Season) -> dict[str, pd.DataFrame]:
    """By the feed's point and size alone, once for each fire."""
    near = season.fires[season.fires["gap_km"] <= DEFAULT_TRIGGER_KM].assign(level=1)
    held = {"any_fire": near, "ten_acres": near[near["acres"] >= RIVAL_ACRES]}
    return {name: own.drop_duplicates(["place_id", "ids"]).assign(acres=0.0) for name, own in held.items()}


def alerts_sent(held: pd.DataFrame) -> pd.DataFrame:
    """The notices that are news, by the rule that `Notice` states."""
    held = held.sort_values(["as_of", "level"], ascending=[True, False], kind="stable")
    is_news = np.zeros(len(held), bool)
    for ladder in (held["level"], size_steps(held)):
        told: dict[tuple[str, str], int] = {}
        rows = zip(held["place_id"].tolist(), held["ids"], ladder.tolist(), strict=True)
        for row, (place, ids, level) in enumerate(rows):
            before = max(told.get((place, key), 0) for key in ids)
            is_news[row] |= level > before
            told.update({(place, key): max(level, before) for key in ids})
    return held[is_news].assign(key=lambda sent: [ids[0] for ids in sent["ids"]])


def outcomes_of(season: Season, history: pd.DataFrame) -> pd.DataFrame:
    """By each id of a record or spot: its `fire`, whether that `is_large`, and when the feed said so.

    A spot belongs to the first fire that owned it. It never makes two fires one.
    """
    links = pd.DataFrame(
        [
            (ids[0], other)
            for ids in season.fires.sort_values("as_of", kind="stable")["ids"].unique()
            for other in ids[1:]
        ],
        columns=["one", "other"],
    )
    records = history.groupby("fire_id")[["latitude", "longitude", "discovered_at", "final_acres"]].last()
    is_merge = links["other"].isin(records.index)
    one, other = (records.index.get_indexer(links[side][is_merge]) for side in ("one", "other"))
    records = records.assign(
        fire=components(len(records), one, other),
        large_at=history[history["acres"] >= LARGE_ACRES].groupby("fire_id")["as_of"].min(),
    )
    by_fire = records.groupby("fire")
    records = records.assign(
        is_large=by_fire["final_acres"].transform("max") >= LARGE_ACRES,
        large_at=by_fire["large_at"].transform("min"),
        discovered_at=by_fire["discovered_at"].transform("min"),
    )
    spots = links[~is_merge].drop_duplicates("other")
    return pd.concat([records, records.loc[spots["one"]].set_axis(spots["other"])])


def large_fires(
    sent: pd.DataFrame, outcomes: pd.DataFrame, zones: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp
) -> pd.DataFrame:
    """Each large fire and town near it, with `told_at` and `gain_hours`."""
    large = outcomes[outcomes["is_large"] & outcomes["discovered_at"].between(start, end, inclusive="left")]
    large = large.sort_values("final_acres", ascending=False, kind="stable").drop_duplicates("fire")
    pairs = spots_at_places(large.reset_index(names="fire_id"), zones)
    first = sent.assign(fire=sent["key"].map(outcomes["fire"])).groupby(["place_id", "fire"])["as_of"].min()
    pairs = pairs.join(first.rename("told_at"), on=["place_id", "fire"])
    return pairs.assign(gain_hours=((pairs["large_at"] - pairs["told_at"]) / _HOUR).fillna(0))


def scorecard(
    sent: pd.DataFrame, outcomes: pd.DataFrame, zones: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp
) -> dict[str, Any]:
    """Rates are for a place in 30 days. Intervals draw 1° blocks of towns, or whole fires."""
    pairs = large_fires(sent, outcomes, zones, start, end)
    sent, months = sent[sent["as_of"].between(start, end, inclusive="left")], (end - start) / _MONTH
    is_needless = ~sent["key"].isin(outcomes.index[outcomes["is_large"]])
    every, needless = (
        own["place_id"].value_counts().reindex(zones["zone_id"], fill_value=0).to_numpy() / months
        for own in (sent, sent[is_needless])
    )
    by_place, by_fire = block_bootstrap(zones["block"]), block_bootstrap(pairs["fire"])
    places, cases = by_place.total(np.ones(len(zones))), by_fire.total(np.ones(len(pairs)))
    gains = pairs["gain_hours"].to_numpy()
    medians = [np.median(gains.repeat(taken[by_fire.unit].astype(int))) for taken in by_fire.weights]
    estimates = {
        "alerts": by_place.total(every) / places,
        "needless": by_place.total(needless) / places,
        "told": by_fire.total(pairs["told_at"].notna()) / cases,
        "told_early": by_fire.total(gains > 0) / cases,
        "gain_hours": Estimate(np.median(gains), np.array(medians)),
    }
    return {name: [float(one.value), *one.interval] for name, one in estimates.items()} | {
        "cases": len(pairs),
        "fires": pairs["fire"].nunique(),
        "most_alerts": every.max(),
        "most_needless": needless.max(),
        "noisy": (needless >= 2).mean(),
    }
