"""What a dispatcher should notice between two looks at the board: arrivals and big moves."""

import numpy as np
import pandas as pd

from ...identity.merging import all_ids
from ...sources.schema import TIME

MARKED_FOR = pd.Timedelta(minutes=30)
COMPARED_OVER = pd.Timedelta(hours=1)
MOVE_FACTOR = 2.0
MOVE_POINTS = 0.02

_COMPARED = ["fire_id", "merged_from", "probability", "status", "discovered_at"]
_KEPT = {"seen_at": TIME, "chance": float, "chance_at": TIME, "moved_at": TIME, "moved_from": float}


def clearly_above(chance: pd.Series | float, other: pd.Series | float) -> pd.Series | bool:
    """At least twice as likely and two points higher: more than ageing or rounding would explain."""
    return (chance >= MOVE_FACTOR * other) & (chance - other >= MOVE_POINTS)


def track_changes(before: pd.DataFrame | None, fires: pd.DataFrame, now: pd.Timestamp) -> pd.DataFrame:
    """Compare assessed fires with what this function last returned. One row for each current fire.

    `is_just_in` and `has_moved` hold for half an hour after the change; `moved_from` is the chance before.
    A fire that has grown large counts as a move to certainty.
    """
    fires = fires.filter(_COMPARED).drop_duplicates("fire_id").set_index("fire_id")
    chance = fires["probability"].mask(fires["status"] == "already_large", 1.0)
    if before is None:
        never = pd.Series(pd.NaT, fires.index, TIME)
        return _changes(now, fires["discovered_at"], chance, pd.Series(now, fires.index, TIME), never, np.nan)
    past = before[list(_KEPT)].astype(_KEPT)
    # A fire that has gained another id is no arrival.
    ids = all_ids(fires.reset_index())
    ids = ids[ids.isin(past.index)]
    known_as = ids[~ids.index.duplicated()].reindex(range(len(fires)))
    past = past.reindex(known_as).set_axis(fires.index)
    # After a gap, as when a replay jumps, a fire may have arrived at any time in it.
    has_gap = len(before) > 0 and now - before["looked_at"].iloc[0] > COMPARED_OVER
    seen_at = past["seen_at"].where(known_as.notna().to_numpy(), fires["discovered_at"] if has_gap else now)

    moved = clearly_above(chance, past["chance"]) | clearly_above(past["chance"], chance)
    renewed = moved | past["chance"].isna() | (now - past["chance_at"] >= COMPARED_OVER)
    return _changes(
        now,
        seen_at,
        past["chance"].mask(renewed, chance),
        past["chance_at"].mask(renewed, now),
        past["moved_at"].mask(moved, now),
        past["moved_from"].mask(moved, past["chance"]),
    )


def _changes(
    now: pd.Timestamp,
    seen_at: pd.Series,
    chance: pd.Series,
    chance_at: pd.Series,
    moved_at: pd.Series,
    moved_from: pd.Series | float,
) -> pd.DataFrame:
    kept = dict(zip(_KEPT, (seen_at, chance, chance_at, moved_at, moved_from), strict=True))
    since = now - MARKED_FOR
    return pd.DataFrame(
        {"looked_at": now, **kept, "is_just_in": seen_at > since, "has_moved": moved_at > since}
    )
