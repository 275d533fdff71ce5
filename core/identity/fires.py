"""Records into fires: by the rules, and by what the desks have said."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .limits import LIMITS, Limits
from .merging import merge_records
from .reports import Rows, components, list_numbers, match_reports


@dataclass(frozen=True)
class Verdict:
    """That two ids are, or are not, one fire. Of verdicts that conflict, the first in a list holds."""

    one: str
    other: str
    is_same: bool


@dataclass(frozen=True, eq=False)
class Identities:
    """Row positions. `leads` and `doubts` have one for each record."""

    leads: Rows  # the record that its fire goes by
    doubts: Rows  # for a leading record, that of another fire which may be the same; else -1
    links: Rows  # the pairs of records that the rules alone made one


def identify(records: pd.DataFrame, verdicts: Sequence[Verdict] = (), limits: Limits = LIMITS) -> Identities:
    """A fire goes by its record on the foremost list: the largest there, then the earliest."""
    pairs = match_reports(records, limits)
    one, other, is_sure = (pairs[name].to_numpy() for name in ("one", "other", "is_sure"))
    count, said = _in_rows(records["fire_id"], verdicts)
    groups = _groups(count, one[is_sure], other[is_sure], said)
    group = groups[: len(records)]

    leads = np.arange(len(records))
    lists, found = list_numbers(records), records["discovered_at"].dt.tz_convert(None).to_numpy()
    merged = np.flatnonzero(np.bincount(group)[group] > 1)
    by_id = pd.factorize(records["fire_id"].iloc[merged], sort=True)[0]
    keys = (found, -records["acres"].fillna(-1).to_numpy(), records["problem"].notna().to_numpy(), lists)
    merged = merged[np.lexsort((by_id, *(key[merged] for key in keys)))]
    leads[merged] = pd.Series(merged).groupby(group[merged]).transform("first").to_numpy()

    links = np.c_[one, other][is_sure & (leads[one] == leads[other])]
    one, other = leads[one], leads[other]
    parted = [(groups[a], groups[b]) for a, b, is_same in said if not is_same]
    codes = [a * count + b for pair in parted for a, b in (pair, pair[::-1])]
    is_open = (one != other) & ~np.isin(group[one] * count + group[other], codes)
    one, other = one[is_open], other[is_open]
    # The question is put on the later report, or on the call.
    is_turned = (lists[one] > lists[other]) | ((lists[one] == lists[other]) & (found[one] > found[other]))
    asked, best = np.unique(np.where(is_turned, one, other), return_index=True)
    doubts = np.full(len(records), -1)
    doubts[asked] = np.where(is_turned, other, one)[best]
    return Identities(leads, doubts, links)


def merge_fires(
    records: pd.DataFrame, identities: Identities, is_overruled: np.ndarray | None = None
) -> pd.DataFrame:
    """Every record, in order. Those that are not their fire's leading one have its id in `merged_into`.

    Adds `merged_from`, and for a fire that may repeat another `duplicate_id` and its name, `duplicate_of`.
    """
    fires = merge_records(records, identities.leads, is_overruled)
    ids, names = fires["fire_id"].array, fires["name"].fillna(fires["fire_id"]).array
    into = np.where(identities.leads == np.arange(len(fires)), -1, identities.leads)
    return fires.assign(
        merged_into=ids.take(into, allow_fill=True),
        duplicate_id=ids.take(identities.doubts, allow_fill=True),
        duplicate_of=names.take(identities.doubts, allow_fill=True),
    )


def linked_ids(ids: Iterable[str], verdicts: Sequence[Verdict]) -> set[str]:
    """These ids, and those that the verdicts alone make the same fire as one of them."""
    asked = set(ids)
    if not (bearing := _bearing_on(asked, verdicts)):
        return asked
    rows = {fire_id: row for row, fire_id in enumerate(asked | _named(bearing))}
    said = [(rows[verdict.one], rows[verdict.other], verdict.is_same) for verdict in bearing]
    group = _groups(len(rows), np.empty(0, np.intp), np.empty(0, np.intp), said)
    wanted = {group[rows[fire_id]] for fire_id in asked}
    return {fire_id for fire_id, row in rows.items() if group[row] in wanted}


def _named(verdicts: Iterable[Verdict]) -> set[str]:
    return {fire_id for verdict in verdicts for fire_id in (verdict.one, verdict.other)}


def _bearing_on(ids: set[str], verdicts: Sequence[Verdict]) -> list[Verdict]:
    """In their order, the verdicts that a chain of verdicts ties to one of these ids."""
    bearing: list[Verdict] = []
    while len(found := [v for v in verdicts if v.one in ids or v.other in ids]) > len(bearing):
        bearing, ids = found, _named(found)
    return bearing


def _in_rows(ids: pd.Series, verdicts: Sequence[Verdict]) -> tuple[int, list[tuple[int, int, bool]]]:
    """A count of rows, and the verdicts on them. An id with no record gets a row past the last."""
    if not verdicts:
        return len(ids), []
    ids = ids.reset_index(drop=True)
    rows = {fire_id: row for row, fire_id in ids[ids.isin(_named(verdicts))][::-1].items()}
    bearing = _bearing_on(set(rows), verdicts)
    absent = _named(bearing) - rows.keys()
    rows |= {fire_id: row for row, fire_id in enumerate(absent, len(ids))}
    return len(ids) + len(absent), [(rows[v.one], rows[v.other], v.is_same) for v in bearing]


def _groups(count: int, one: Rows, other: Rows, said: list[tuple[int, int, bool]]) -> Rows:
    """Numbers under `count` for connected rows. No chain of links may join two that a desk has parted."""
    group = components(count, one, other)
    if not said:
        return group
    from scipy.cluster.hierarchy import DisjointSet

    touched = np.isin(group, [group[row] for a, b, _ in said for row in (a, b)])
    fires = DisjointSet(np.flatnonzero(touched).tolist())
    parted_from = defaultdict[int, list[int]](list)
    by_rule = [(a, b, True) for a, b in np.c_[one, other][touched[one]].tolist()]
    for a, b, is_same in [*said, *by_rule]:
        if not is_same:
            parted_from[a].append(b)
            parted_from[b].append(a)
        elif not any(fires.connected(far, b) for row in fires.subset(a) for far in parted_from[row]):
            fires.merge(a, b)
    group[touched] = [count + fires[row] for row in fires]
    return pd.factorize(group)[0]
