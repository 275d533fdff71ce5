"""A list of fires as the desks know it: with their calls, merges and corrections."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..identity.fires import identify, merge_fires
from ..identity.mapped_sizes import SIZE_MAPPED_AT
from ..identity.merging import all_ids, current_ids, split_fires
from ..identity.reports import CALLED, DEPARTED, LISTED
from ..sources.growth import growth_after
from ..sources.schema import POSITION, conform
from .entries import Entry
from .radio import dangerous_size_ups
from .state import CALL_PREFIX, ShiftState
from .store import decode_fires, stamp


@dataclass(frozen=True, eq=False)
class Amended:
    fires: pd.DataFrame
    current_ids: dict[str, str]  # for each id of a merged fire, the one that it goes by
    links: list[tuple[str, str]]  # the ids that the rules alone made one fire


def amend_fires(fires: pd.DataFrame, state: ShiftState, now: pd.Timestamp) -> Amended:
    """The list's fires, to be scored next. Each of its rows stays, those `merged_into` another too.

    Adds called-in fires, and committed or flagged fires that have left the list, merges each fire's
    records, then applies corrections. Beyond the columns of `merge_fires`, it adds `is_called_in`,
    `has_left_feed`, `is_corrected` and `feed_acres`.
    """
    records = _records(fires, state, now)
    placed = records.copy() if state.positions else records
    for row, fire_id in records["fire_id"][records["fire_id"].isin(state.positions.keys())].items():
        _correct_position(placed, row, state.positions[fire_id])
    found, ids, standing = identify(placed, state.verdicts), records["fire_id"], records["standing"]

    def in_its_fire(is_marked: pd.Series) -> np.ndarray:
        return np.isin(found.leads, found.leads[is_marked.to_numpy()])

    # A size from the radio replaces that of the call, which would otherwise mask the feed's next one.
    is_overruled = (standing == CALLED).to_numpy() & in_its_fire(ids.isin(state.sizes.keys()))
    known = merge_fires(records, found, is_overruled).assign(
        is_called_in=in_its_fire(standing == CALLED), has_left_feed=standing == DEPARTED
    )
    is_held = (standing != DEPARTED) | in_its_fire(
        ids.isin((state.commitments | state.calls | dangerous_size_ups(state)).keys())
    )
    known = known[(known.index < len(fires)) | (known["merged_into"].isna() & is_held)]
    known = known.drop(columns="standing").reset_index(drop=True)
    is_gone = known["duplicate_id"].isin(ids[~is_held])
    known = known.assign(**{name: known[name].mask(is_gone) for name in ("duplicate_id", "duplicate_of")})
    current = current_ids(known)
    links = list(zip(*(ids.iloc[end].tolist() for end in found.links.T), strict=True))
    return Amended(_corrected(known, state.under(current)), current, links)


def amendments(state: ShiftState, fires: pd.DataFrame) -> tuple:
    """A key that changes when `amend_fires` would. A decision counts only once its fire has gone."""
    decided = state.commitments | state.passes | state.size_ups
    listed = set(fires["fire_id"][fires["fire_id"].isin(decided.keys())].tolist()) if decided else set()
    gone = {key: entry for key, entry in decided.items() if key not in listed}
    kinds = (state.calls, state.sizes, state.positions, state.inputs, gone)
    seen = [(key, record.get("as_of")) for key, record in state.last_seen.items()]
    held = sorted(dangerous_size_ups(state).keys() & gone.keys())
    return (
        *held,
        *(entry.id for kind in kinds for entry in kind.values()),
        *seen,
        hash(tuple(state.verdicts)),
    )


def _records(fires: pd.DataFrame, state: ShiftState, now: pd.Timestamp) -> pd.DataFrame:
    """The list's records, then those that only the log still knows, then the calls."""
    records = conform(split_fires(fires)).assign(standing=LISTED)
    if "listed_id" in records:
        records["listed_id"] = records["listed_id"].where(records.index < len(fires))
    about = state.inputs | state.positions | state.sizes | state.passes | state.size_ups
    about = {
        key: entry for key, entry in about.items() if not key.startswith(CALL_PREFIX)
    } | state.commitments
    logged = {key: _as_reported(entry.inputs) for key, entry in about.items()}
    logged |= {key: _as_reported(record) for key, record in state.last_seen.items()}
    if not logged and not state.calls:
        return records
    listed = set(all_ids(fires).tolist())
    parts, columns = [records], {*fires.columns, "merged_from"} - {"listed_id"}
    gone = [
        {name: value for name, value in record.items() if name in columns}
        for key, record in logged.items()
        if key not in listed and key not in state.calls
    ]
    if gone:
        departed = split_fires(decode_fires([record | {"as_of": stamp(now)} for record in gone]))
        ids = departed["fire_id"]
        is_call = ids.str.startswith(CALL_PREFIX) & ~ids.isin(state.commitments.keys())
        is_wanted = ~ids.duplicated() & ~ids.isin(listed | state.calls.keys()) & ~is_call
        parts.append(departed[is_wanted].assign(standing=DEPARTED))
    if calls := [entry.inputs | {"as_of": stamp(now)} for entry in state.calls.values()]:
        parts.append(decode_fires(calls).assign(standing=CALLED))
    return conform(pd.concat(parts)) if len(parts) > 1 else records


def _as_reported(record: dict[str, Any]) -> dict[str, Any]:
    is_amended = record.get("is_corrected") or SIZE_MAPPED_AT in record
    return record | {"acres": record.get("feed_acres" if is_amended else "acres")}


def _corrected(fires: pd.DataFrame, state: ShiftState) -> pd.DataFrame:
    ids = fires["fire_id"]
    fires["is_corrected"] = ids.isin(state.sizes.keys() | state.positions.keys() | state.inputs.keys())
    fires["feed_acres"] = fires["acres"]
    for row, fire_id in ids[fires["is_corrected"]].items():
        if size := state.sizes.get(fire_id):
            _correct_size(fires, row, size)
        if position := state.positions.get(fire_id):
            _correct_position(fires, row, position)
        if entered := state.inputs.get(fire_id):
            for name, value in entered.change.items():
                fires.loc[row, name] = value
    return fires


def _correct_size(fires: pd.DataFrame, row: int, entry: Entry) -> None:
    """The radio's size stands until the feed brings a new and larger one. A new, smaller one is just late."""
    acres, in_feed = entry.change["acres"], fires.at[row, "acres"]
    if in_feed > acres and in_feed != _as_reported(entry.inputs)["acres"]:
        return
    unmapped = fires.loc[[row]] if SIZE_MAPPED_AT in entry.inputs else None
    fires.at[row, "acres"] = acres
    if not in_feed >= acres and not fires.at[row, "grown_at"] > entry.at:
        # The entry holds the fire as the desk saw it, an earlier size-up included. A map is no report.
        before = decode_fires([entry.inputs]) if unmapped is None else unmapped
        grown_at, previous = growth_after(before, acres, entry.at).iloc[0]
        fires.at[row, "grown_at"] = entry.at if pd.isna(grown_at) else grown_at
        fires.at[row, "previous_acres"] = previous


def _correct_position(fires: pd.DataFrame, row: int, entry: Entry) -> None:
    for name, value in entry.change.items():
        fires.at[row, name] = value
    if fires.at[row, "problem_field"] == POSITION:
        fires.loc[row, ["problem", "problem_field"]] = None
