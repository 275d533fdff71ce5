"""False and missed merges on the real feed history.

    python -m research.identity DATA [--years 2022 2023 2024] [--limits]

No agency publishes which records are one fire, so the truth is model-labeled, by the rules below, from what
the records said later. The matching sees only first reports. Calls and sheets are simulated.

The limits were chosen on 2022 to 2024. The labels say little of the merges that are made, so the count of
false ones is a lower bound. The repeats that are missed mostly begin under two names, often kilometers apart,
and nothing at first report tells them from neighbors. No simulated call is misspelled. A lightning bust is
five or more fires of natural cause within 50 km and 24 hours. The rival, `released`, is the plainer matching
of release 0.1.0.
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import binomtest

from core.identity.fires import identify
from core.identity.limits import LIMITS, Limits, Reach
from core.identity.names import telling_names
from core.identity.reports import CALLED, DEPARTED, LISTED, match_reports
from core.places.sphere import distance_km, to_points_km
from core.sources.schema import conform
from core.units import ACRES_PER_SQUARE_KM

CHOSEN_ON, REPORTED_ON = (2022, 2023, 2024), (2025,)

_KM_PER_DEGREE = 111.2
_HOUR = pd.Timedelta(hours=1)
_COMPARED = Reach(25, 72)
_BUST, _BUST_STARTS = Reach(50, 24), 5

Count = tuple[str, str, int, int]  # the rules, what is counted, how many, of how many


def identity_figures(data: Path, years: Sequence[int] = REPORTED_ON, limits: Limits = LIMITS) -> pd.DataFrame:
    """A row for each case, set of rules and measure, with its share and exact 95% interval."""
    fires = _first_reports(data, years)
    cases = {
        "WFIGS with itself": _one_list(fires, limits),
        # The saved history of CAL FIRE's list has none of the later fires.
        "CAL FIRE with WFIGS": _two_lists(
            _first_reports(data, CHOSEN_ON), calfire_incidents(data, CHOSEN_ON), limits
        ),
        "Calls (simulated)": _from_the_log(fires, _as_calls(fires), limits),
        "Sheets (simulated)": _from_the_log(fires, _as_earlier_rows(fires), limits),
        "Sheets with no names (simulated)": _from_the_log(
            fires.assign(name=None), _as_earlier_rows(fires).assign(name=None), limits
        ),
    }
    rows = [(case, *count) for case, counts in cases.items() for count in counts]
    table = pd.DataFrame(rows, columns=["case", "rules", "measure", "count", "of"])
    intervals = [binomtest(int(row[3]), max(int(row[4]), 1)).proportion_ci() for row in rows]
    return table.assign(
        share=table["count"] / table["of"],
        low=[interval.low for interval in intervals],
        high=[interval.high for interval in intervals],
    )


def published_figures(data: Path) -> dict[str, float]:
    """Each cell of the printed table, as `identity.CASE.RULES.MEASURE.COLUMN` with hyphens between words."""
    cells = identity_figures(data).set_index(["case", "rules", "measure"]).stack()
    return {
        ".".join(["identity", *("-".join(re.findall(r"\w+", part.lower())) for part in key)]): value
        for key, value in cells.items()
    }


def compare_limits(data: Path) -> pd.DataFrame:
    """What other reaches for a sure namesake would do, on the years that the limits were chosen on."""
    fires, rows = _first_reports(data, CHOSEN_ON), []
    for reach in (Reach(1, 1), Reach(2, 2), Reach(5, 6), Reach(5, 12), Reach(10, 36)):
        limits = replace(LIMITS, namesake_on_one_list=reach, namesake_of_a_call=reach)
        counts = {"list": _one_list(fires, limits), "calls": _from_the_log(fires, _as_calls(fires), limits)}
        rows += [
            (f"{case}: {measure}", f"{reach.km:g} km, {reach.hours:g} h", f"{count} / {of}")
            for case, found in counts.items()
            for rules, measure, count, of in found
            if rules == "now"
        ]
    table = pd.DataFrame(rows, columns=["measure", "reach", "count"])
    return table.pivot_table("count", "measure", "reach", aggfunc="first", sort=False)


def _first_reports(data: Path, years: Sequence[int]) -> pd.DataFrame:
    raw = pd.read_parquet(data / "reports" / "wfigs_first_reports.parquet")
    raw = raw[raw["FireDiscoveryDateTime"].dt.year.isin(years) & ~raw["name_suggests_not_a_fire"]]
    ours = {"IncidentName": "name", "FireDiscoveryDateTime": "discovered_at", "IncidentSize": "acres"}
    ours |= {"PercentContained": "percent_contained", "last_IncidentName": "last_name"}
    ours |= {"last_IncidentSize": "last_acres", "last_FireCause": "last_cause"}
    kept = raw[["fire_id", "latitude", "longitude", *ours]].rename(columns=ours)
    fires = conform(kept.assign(source="WFIGS"))
    natural = np.flatnonzero(fires["last_cause"] == "Natural")
    near = _within(fires, fires.iloc[natural], _BUST)
    return fires.assign(in_bust=np.bincount(near["one"], minlength=len(fires)) >= _BUST_STARTS)


def calfire_incidents(data: Path, years: Sequence[int]) -> pd.DataFrame:
    """Each incident as first listed. Until July 2026 its start was Pacific time, marked as UTC."""
    raw = pd.read_parquet(data / "perimeters" / "calfire_incident_history.parquet").sort_values(
        "capture_time"
    )
    first = raw.assign(last_acres=raw.groupby("fire_id")["acres"].transform("last")).drop_duplicates(
        "fire_id"
    )
    local = pd.to_datetime(first["started_raw"].str[:19], errors="coerce")
    started = local.dt.tz_localize("America/Los_Angeles", ambiguous="NaT", nonexistent="NaT")
    first = first.rename(columns={"fire_name": "name", "lat": "latitude", "lon": "longitude"})
    first = first.assign(discovered_at=started.dt.tz_convert("UTC"), source="CAL FIRE", incident_type=None)
    return conform(first[started.dt.year.isin(years) & (first["latitude"] > 30)])


def _within(ours: pd.DataFrame, theirs: pd.DataFrame, reach: Reach) -> pd.DataFrame:
    """Every pair in reach, found apart from the code that is measured."""
    trees = []
    for table in (ours, theirs):
        hours = (table["discovered_at"] - pd.Timestamp(0, tz="UTC")) / _HOUR
        points = to_points_km(table["latitude"], table["longitude"])
        trees.append(KDTree(np.c_[points, hours * reach.km / reach.hours]))
    near = trees[0].sparse_distance_matrix(trees[1], reach.km, p=np.inf, output_type="ndarray")
    a, b = (
        table[["latitude", "longitude", "discovered_at"]].iloc[rows].reset_index(drop=True)
        for table, rows in ((ours, near["i"]), (theirs, near["j"]))
    )
    km = distance_km(a["latitude"], a["longitude"], b["latitude"], b["longitude"])
    hours = (a["discovered_at"] - b["discovered_at"]).abs() / _HOUR
    pairs = pd.DataFrame({"one": near["i"], "other": near["j"], "km": km, "hours": hours})
    return pairs[pairs["km"] <= reach.km].reset_index(drop=True)


def _ends(pairs: pd.DataFrame, ours: pd.Series, theirs: pd.Series) -> tuple[pd.Series, pd.Series]:
    one, other = ours.iloc[pairs["one"]], theirs.iloc[pairs["other"]]
    return one.set_axis(pairs.index), other.set_axis(pairs.index)


def _agree(pairs: pd.DataFrame, ours: pd.Series, theirs: pd.Series) -> pd.Series:
    one, other = _ends(pairs, ours, theirs)
    return one == other


def _labelled(fires: pd.DataFrame) -> pd.DataFrame:
    """Pairs of WFIGS records, by how they ended.

    One fire: both ended at one size of 10 acres or more that is no round number, or they began with two
    names and ended with one. Two fires: each ended with a size and a name of its own. Most pairs are neither.
    """
    pairs = _within(fires, fires, _COMPARED).query("one < other")
    first, last = telling_names(fires["name"]), telling_names(fires["last_name"])
    acres, other_acres = _ends(pairs, fires["last_acres"], fires["last_acres"])
    has_twin_size = (acres == other_acres) & (acres >= 10) & (acres % 5 != 0)
    is_same = has_twin_size | (_agree(pairs, last, last) & ~_agree(pairs, first, first))
    is_apart = ~is_same & (acres > 0) & (other_acres > 0) & ~_agree(pairs, last, last)
    in_bust = np.logical_or(*_ends(pairs, fires["in_bust"], fires["in_bust"]))
    # Namesakes seldom end with two names, so their merges need a test that is blind to names.
    has_two_sizes = (acres != other_acres) & (acres >= 1) & (other_acres >= 1)
    return pairs.assign(is_same=is_same, is_apart=is_apart, in_bust=in_bust, has_two_sizes=has_two_sizes)


def _decided(
    pairs: pd.DataFrame, records: pd.DataFrame, offset: int, limits: Limits
) -> tuple[pd.Series, ...]:
    """Which `pairs` the board shows as one, and which it asks about. `other` counts from `offset`."""
    found = identify(records, limits=limits)
    one, other = found.leads[pairs["one"]], found.leads[pairs["other"] + offset]
    is_asked = (found.doubts[one] == other) | (found.doubts[other] == one)
    return pd.Series(one == other, pairs.index), pd.Series(is_asked, pairs.index)


def _hinted_before(pairs: pd.DataFrame, ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.Series:
    """The pairs that the rival only marks. It merges nothing but CAL FIRE's list."""
    names = (table["name"].str.lower().str.removesuffix(" fire").str.strip() for table in (ours, theirs))
    is_namesake = _agree(pairs, *names) & (pairs["km"] <= 5) & (pairs["hours"] <= 12)
    return is_namesake | ((pairs["km"] <= 1) & (pairs["hours"] <= 2))


def _merged_before(pairs: pd.DataFrame, national: pd.DataFrame, calfire: pd.DataFrame) -> pd.Series:
    """The rival's merge of CAL FIRE's list."""
    names = (
        table["name"].str.lower().str.replace(r"\b(fire|incident)\b|\W", "", regex=True)
        for table in (national, calfire)
    )
    width_km = np.sqrt(calfire["acres"].fillna(0).to_numpy()[pairs["other"]] / ACRES_PER_SQUARE_KM)
    is_namesake = _agree(pairs, *names) & (pairs["km"] <= 10 + width_km) & (pairs["hours"] <= 36)
    is_close = (pairs["km"] <= 1.5) & (pairs["hours"] <= 1.5)
    for end in ("one", "other"):
        is_close &= ~is_namesake.groupby(pairs[end]).transform("any")
    counts = [is_close.groupby(pairs[end]).transform("sum") for end in ("one", "other")]
    return is_namesake | (is_close & (counts[0] == 1) & (counts[1] == 1))


def _one_list(fires: pd.DataFrame, limits: Limits) -> Iterator[Count]:
    pairs = _labelled(fires)
    same, apart, in_bust = pairs["is_same"], pairs["is_apart"], pairs["in_bust"]
    hinted = _hinted_before(pairs, fires, fires)
    decided = {"now": _decided(pairs, fires, 0, limits), "released": (hinted & False, hinted)}
    for rules, (merged, asked) in decided.items():
        yield rules, "records merged", merged.sum(), len(fires)
        yield rules, "records asked about", pairs["other"][asked].nunique(), len(fires)
        yield rules, "merges that were two fires", (merged & apart).sum(), merged.sum()
        yield rules, "merges with no label", (merged & ~apart & ~same).sum(), merged.sum()
        yield rules, "merges that ended at two sizes", (merged & pairs["has_two_sizes"]).sum(), merged.sum()
        yield rules, "one fire: merged", (merged & same).sum(), same.sum()
        yield rules, "one fire: neither merged nor asked", (same & ~merged & ~asked).sum(), same.sum()
        yield rules, "bust: records merged", (merged & in_bust).sum(), fires["in_bust"].sum()
        yield rules, "bust: two fires merged", (merged & apart & in_bust).sum(), (apart & in_bust).sum()
        yield rules, "bust: two fires asked about", (asked & apart & in_bust).sum(), (apart & in_bust).sum()
    yield "released", "hints that were two fires", (hinted & apart).sum(), hinted.sum()
    # A check that needs no label: the same list a week later holds other fires, named in the same way.
    later = fires.assign(discovered_at=fires["discovered_at"] + pd.Timedelta(days=7))
    found = match_reports(pd.concat([fires, later], ignore_index=True), limits)
    by_chance = found["is_sure"] & ((found["one"] < len(fires)) != (found["other"] < len(fires)))
    yield "now", "records merged with a week later's", by_chance.sum(), len(fires)


def _two_lists(fires: pd.DataFrame, calfire: pd.DataFrame, limits: Limits) -> Iterator[Count]:
    """One fire, whatever the names: the only record near to end within 5% of a size of 10 acres or more."""
    pairs = _within(fires, calfire, _COMPARED)
    ours, theirs = _ends(pairs, fires["last_acres"], calfire["last_acres"])
    same = (theirs >= 10) & ((ours - theirs).abs() <= 0.05 * theirs)
    same &= same.groupby(pairs["other"]).transform("sum") == 1
    has_twin = same.groupby(pairs["other"]).transform("any")
    decided = {
        "now": _decided(pairs, pd.concat([fires, calfire], ignore_index=True), len(fires), limits),
        "released": (_merged_before(pairs, fires, calfire), _hinted_before(pairs, fires, calfire)),
    }
    for rules, (merged, asked) in decided.items():
        is_astray = merged & has_twin & ~same
        yield rules, "merges with another record than its twin", is_astray.sum(), (merged & has_twin).sum()
        yield (
            rules,
            "of those, with one over an acre",
            (is_astray & (ours > 1)).sum(),
            is_astray.sum(),
        )
        yield rules, "one fire: merged", (merged & same).sum(), same.sum()
        yield rules, "one fire: neither merged nor asked", (same & ~merged & ~asked).sum(), same.sum()


def _moved(fires: pd.DataFrame, km: np.ndarray | float, random: np.random.Generator) -> pd.DataFrame:
    bearing = random.uniform(0, 2 * np.pi, len(fires))
    east = km * np.sin(bearing) / np.cos(np.radians(fires["latitude"]))
    return fires.assign(
        latitude=fires["latitude"] + km * np.cos(bearing) / _KM_PER_DEGREE,
        longitude=fires["longitude"] + east / _KM_PER_DEGREE,
        row=fires.index,
    )


def _as_calls(fires: pd.DataFrame) -> pd.DataFrame:
    """One report in five: a median 0.5 km off (one in ten over 1.8), 20 minutes off, 30% with no name."""
    random, calls = np.random.default_rng(0), fires.sample(frac=0.2, random_state=0)
    late = pd.to_timedelta(random.normal(0, 20, len(calls)).round(), unit="min")
    return _moved(calls, 0.5 * random.lognormal(0, 1, len(calls)), random).assign(
        name=(calls["name"].str.title() + " Fire").where(random.random(len(calls)) > 0.3),
        discovered_at=calls["discovered_at"] + late,
        percent_contained=np.nan,
        source="Called in",
        standing=CALLED,
    )


def _as_earlier_rows(fires: pd.DataFrame) -> pd.DataFrame:
    """One report in five, as a sheet with no ids had it before its position was refined by 350 m."""
    rows = _moved(fires.sample(frac=0.2, random_state=0), 0.35, np.random.default_rng(0))
    return rows.assign(fire_id=[f"F-{row:012x}" for row in rows.index], standing=DEPARTED)


def _from_the_log(fires: pd.DataFrame, copies: pd.DataFrame, limits: Limits) -> Iterator[Count]:
    """Each copy against the list with its own record, then against the list without.

    Any merge with another record counts as false, though some of those records are the same fire's.
    """
    copies, fires = conform(copies), conform(fires).assign(standing=LISTED)
    pairs = _within(fires, copies, _COMPARED)
    is_own = pairs["one"] == copies["row"].to_numpy()[pairs["other"]]
    merged, asked = _decided(pairs, pd.concat([fires, copies], ignore_index=True), len(fires), limits)
    yield "now", "merged with its own record", (merged & is_own).sum(), len(copies)
    yield "now", "neither merged nor asked", len(copies) - ((merged | asked) & is_own).sum(), len(copies)
    hinted = (_hinted_before(pairs, fires, copies) & is_own).sum()
    yield "released", "neither merged nor asked", len(copies) - hinted, len(copies)

    others = fires.assign(discovered_at=fires["discovered_at"].mask(fires.index.isin(copies["row"])))
    merged, _ = _decided(pairs, pd.concat([others, copies], ignore_index=True), len(fires), limits)
    in_bust = copies["in_bust"].to_numpy()[pairs["other"]]
    yield "now", "own record withheld: merged with another", merged.sum(), len(copies)
    yield "now", "the same, in a bust", (merged & in_bust).sum(), copies["in_bust"].sum()


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure false and missed merges on the feed's history.")
    parser.add_argument("data", type=Path, help="the folder that holds reports/ and perimeters/")
    parser.add_argument("--years", type=int, nargs="+", default=REPORTED_ON)
    parser.add_argument("--limits", action="store_true", help="compare other limits on the earlier years")
    args = parser.parse_args()
    table = compare_limits(args.data) if args.limits else identity_figures(args.data, args.years)
    print(table.to_string(float_format="{:.2%}".format))


if __name__ == "__main__":
    main()
