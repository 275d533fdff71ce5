"""Which fires can be given a chance, and why the others cannot."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..places.sphere import is_placed
from ..sources.columns.declarations import OPTIONAL_COLUMNS
from .wording import Texts, acres_text, each

if TYPE_CHECKING:  # lists of fires are read without a model too
    from .model import Model

FAST_CLOCK_HOURS = 0.25  # a discovery this far ahead is a dispatch centre's clock, not a mistake
_AHEAD = "Its discovery time is later than the time of this list. Check the time and its zone."
_NOT_WILDFIRES = {
    "prescribed": "A prescribed burn.",
    "complex": "A complex: its fires have their own records.",
    "other": "Not a wildfire.",
}


def statuses(fires: pd.DataFrame, model: Model) -> tuple[Texts, Texts]:
    """Each fire's status, and the reason for any but `scored`. The first rule that applies decides.

    A large fire with a faulty record stays among the large ones, where it is seen, and names its fault.
    """
    is_ahead = fires["age_hours"] < -FAST_CLOCK_HOURS
    fault = _faults(fires, is_ahead)
    is_large = fires["acres"] >= model.threshold_acres
    past = each(
        fires["acres"].where(is_large), lambda acres: f"Already {acres_text(acres)}: past this question."
    )
    past[is_large & (fault != "")] += " " + fault[is_large & (fault != "")]
    lacking = _lacking(model.as_it_reads(fires), model.card["essential_inputs"])
    rules = [
        (is_ahead & ~is_large, "unscorable", _AHEAD),
        (
            fires["incident_type"].isin(_NOT_WILDFIRES),
            "not_wildfire",
            each(fires["incident_type"], lambda kind: _NOT_WILDFIRES.get(kind, "")),
        ),
        (fires["percent_contained"] == 100, "contained", "100% contained."),
        (is_large, "already_large", past),
        (fault != "", "unscorable", fault),
        (
            ~model.knows(fires["latitude"], fires["longitude"]),
            "unscorable",
            "Outside the ground that this model was trained on. Check the position, or choose another model.",
        ),
        (lacking != "", "unscorable", lacking),
    ]
    applies, status, reason = zip(*rules, strict=True)
    return _first(applies, status, "scored"), _first(applies, reason, "")


def _first(applies: tuple[ArrayLike, ...], texts: tuple[ArrayLike, ...], otherwise: str) -> Texts:
    choices = [np.asarray(text, dtype=object) for text in texts]
    return np.select([np.asarray(rule, dtype=bool) for rule in applies], choices, otherwise)


def _faults(fires: pd.DataFrame, is_ahead: pd.Series) -> Texts:
    return _first(
        (
            fires["problem"].notna(),
            ~is_placed(fires["latitude"], fires["longitude"]),
            fires["discovered_at"].isna(),
            is_ahead,
        ),
        (
            fires["problem"].to_numpy(object),
            "It has no usable position.",
            "It has no discovery time.",
            _AHEAD,
        ),
        "",
    )


def _lacking(fires: pd.DataFrame, essential: list[str]) -> Texts:
    names = np.full(len(fires), "", dtype=object)
    for column, is_missing in fires.reindex(columns=essential).isna().items():
        declared = OPTIONAL_COLUMNS.get(column)
        names[is_missing] += (
            f", {declared.label.lower()} ({column})" if declared else f", size so far ({column})"
        )
    return each(pd.Series(names, dtype=object), lambda listed: listed and f"This model needs: {listed[2:]}.")
