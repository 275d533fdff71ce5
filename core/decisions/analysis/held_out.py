"""Chances beside outcomes, tabulated from the held-out figures that training wrote on the models' cards."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...evaluation.reliability import wilson_interval
from .reliability import leaning, verdict


def heat_table(heat: Mapping[str, Any]) -> pd.DataFrame:
    """From an escalation card's `heat`: a row for each `group` of fires and each of `chances`.

    A group with too few escalations to score has only its chances with heat.
    """
    rows = []
    for group, own in (
        {"first_sight": heat["first_sight"], "later": heat["later"]} | heat["by_state"]
    ).items():
        seen, counts = own["escalations"], {name: own[name] for name in ("fires", "escalations")}
        if "with_heat" not in own:
            rows.append({"group": group, "chances": "with_heat", **counts, "expected": own["expected"]})
            continue
        least, most = wilson_interval(seen, own["fires"])
        for chances in ("without_heat", "with_heat"):
            ratio, low, high = own[chances]["observed_to_expected"]
            expected = seen / ratio
            row = {"group": group, "chances": chances, **counts, "expected": expected}
            # As on the rest of the page, no narrower than independent fires would give.
            low, high = min(low, least * own["fires"] / expected), max(high, most * own["fires"] / expected)
            row |= {"ratio": ratio, "ratio_low": low, "ratio_high": high}
            for metric in ("brier_skill", "average_precision"):
                row |= zip((metric, f"{metric}_low", f"{metric}_high"), own[chances][metric], strict=True)
            rows.append(row | {"verdict": verdict(expected, seen, low, high)})
    return pd.DataFrame(rows)


def heat_shares(table: pd.DataFrame) -> pd.DataFrame:
    """A `heat_table` as shares of each group's fires: a `series` for each of `chances`, then `observed`."""
    expected = table.assign(series=table["chances"], share=table["expected"] / table["fires"])
    groups = table.drop_duplicates("group")
    low, high = wilson_interval(groups["escalations"].to_numpy(), groups["fires"].to_numpy())
    share = groups["escalations"] / groups["fires"]
    observed = groups.assign(series="observed", share=share, low=low, high=high)
    return pd.concat([expected, observed], ignore_index=True)[["group", "series", "share", "low", "high"]]


def threat_table(mapped: Mapping[str, Any], unmapped: Mapping[str, Any]) -> pd.DataFrame:
    """From the threat cards: by `basis` and `group`, the mean chance `stated` and the share `observed`."""
    perimeters, totals = mapped["validation"]["calibration"], unmapped["totals"]
    groups = {
        ("perimeter", "all"): perimeters["grouped_all"],
        ("perimeter", "first"): perimeters["grouped_single"],
        ("perimeter", "running"): perimeters["running"],
        ("perimeter", "quiet"): perimeters["quiet"],
        ("heat", "running"): totals["running"],
        ("heat", "overrun"): totals["overrun"],
        ("report", "quiet"): totals["quiet"],
        ("report", "without_heat"): totals["without_heat"],
    }
    rows = []
    for (basis, group), own in groups.items():
        stated, fires = own["stated"], own["fires"]
        # Targets round one fire are not independent, so a verdict rests on the interval over whole fires.
        word = leaning(own["observed"] / stated, own["low"] / stated, own["high"] / stated)
        figures = {name: own[name] for name in ("stated", "observed", "low", "high")}
        rows.append({"basis": basis, "group": group, "fires": fires, **figures, "verdict": word})
    return pd.DataFrame(rows)
