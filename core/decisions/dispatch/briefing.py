"""What a center manager must hear first, and when the send threshold must not sound like an all-clear."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from ..board import size_up_order
from .advice import REINFORCE, SIZE_UP, YOUR_CALL, needs_engine
from .flags import Flag, grew_at
from .hot import is_hot_but_hidden
from .moment import NEW_HOURS

JUST_NOW = pd.Timedelta(hours=1)


class Topic(Enum):
    """Most pressing first. Where there is no room for all, the last go unsaid."""

    FLAGGED = auto()  # by a crew, or large and growing, and wanting an engine
    JUST_LARGE = auto()
    DANGEROUS = auto()  # by its size-up, though a desk has sent or passed
    LARGE = auto()  # and new, growing or hot
    REINFORCE = auto()
    UNREPORTED = auto()
    NO_ENGINE = auto()  # worth one, and none is left or in reach
    HOT = auto()  # but listed as contained, or with a score that ignores it
    GROWING = auto()  # at a high level, though a desk has sent or passed
    YOUR_CALL = auto()
    SIZE_UP = auto()
    UNSCORED = auto()
    OLD_LARGE = auto()  # said only when there is nothing else


class Caution(Enum):
    """Why past seasons may say too little of the hours ahead. The weightiest first."""

    CRITICAL_WEATHER = auto()
    HIGH_LEVEL = auto()
    LARGE_FIRE = auto()
    FLAG = auto()
    UNKNOWN_WEATHER = auto()


@dataclass(frozen=True, eq=False)
class Point:
    topic: Topic
    rows: pd.Index  # of the fires, or for UNREPORTED of the spots; the one to name comes first


def briefing(fires: pd.DataFrame, spots: pd.DataFrame, threshold: float) -> list[Point]:
    """Of a board's advised `fires`, each under the first topic that fits it, and its heat with no report."""
    is_large, advice = fires["status"] == "already_large", fires["advice"]
    is_active = is_large & (fires["is_new"] | fires["fault"].notna())
    is_far = fires.get("is_out_of_reach", False)
    is_reported = ~fires["flags"].isin(["", Flag.GROWING])
    rules = {
        Topic.FLAGGED: fires["wants_engine"] & (is_reported | is_large),
        Topic.DANGEROUS: is_reported,
        Topic.JUST_LARGE: is_just_large(fires),
        Topic.LARGE: is_active,
        Topic.REINFORCE: (advice == REINFORCE) & np.logical_not(is_far),
        Topic.NO_ENGINE: needs_engine(fires, threshold) | fires["wants_engine"] | is_far,
        Topic.HOT: is_hot_but_hidden(fires),
        Topic.YOUR_CALL: (advice == YOUR_CALL) & ~is_large & ~fires["is_flagged"],
        Topic.SIZE_UP: (advice == SIZE_UP) & ~fires["is_stale_call"],
        Topic.UNSCORED: (fires["group"] == "unscorable") & ~(fires["age_hours"] > NEW_HOURS),
        Topic.GROWING: fires["is_flagged"],
        Topic.OLD_LARGE: is_large,
    }
    topics = np.select([rule.to_numpy(bool) for rule in rules.values()], [t.value for t in rules], 0)
    rows = {topic: fires.index[topics == topic.value] for topic in rules} | {Topic.UNREPORTED: spots.index}
    # A fire of today is the dispatcher's; last week's has a team of its own, however large it is.
    is_old = fires["age_hours"].to_numpy()[topics == Topic.LARGE.value] > NEW_HOURS
    rows[Topic.LARGE] = rows[Topic.LARGE][np.argsort(is_old, kind="stable")]
    if len(rows[Topic.SIZE_UP]) > 1:
        rows[Topic.SIZE_UP] = size_up_order(fires).intersection(rows[Topic.SIZE_UP], sort=False)
    points = [Point(topic, rows[topic]) for topic in Topic if len(rows[topic])]
    return [point for point in points if point.topic != Topic.OLD_LARGE] or points


def is_just_large(fires: pd.DataFrame) -> pd.Series:
    """Small when this desk last saw it, or an hour ago not yet found. A jump of the clock is not `just`."""
    has_crossed = fires["has_moved"] & ~(fires["as_of"] - grew_at(fires) > JUST_NOW)
    is_young = fires["age_hours"].between(0, JUST_NOW / pd.Timedelta(hours=1))
    return (fires["status"] == "already_large") & (has_crossed | is_young)


def cautions(fires: pd.DataFrame, is_level_high: bool) -> list[Caution]:
    """With none, and only then, a screen may say that there is little reason to hold an engine back."""
    new = fires["is_new"]
    # A list may not tell whether a large fire grows, so one that is new counts.
    is_running = (fires["status"] == "already_large") & (fires["is_growing"] | new)
    is_known = fires["red_flag"].notna() & fires["fosberg"].notna()
    found = {
        Caution.CRITICAL_WEATHER: (new & fires["is_critical_weather"]).any(),
        Caution.HIGH_LEVEL: is_level_high,
        Caution.LARGE_FIRE: is_running.any(),
        Caution.FLAG: fires["is_flagged"].any(),
        # Weather is fetched at fires, so with none it is not known.
        Caution.UNKNOWN_WEATHER: not is_known.any()
        or (new & (fires["status"] == "scored") & ~is_known).any(),
    }
    return [caution for caution, holds in found.items() if holds]
