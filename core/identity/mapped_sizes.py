"""A report can lag its fire by hours. Where its own perimeter shows it large, that is its size."""

import pandas as pd

from ..sources.growth import growth_after
from ..sources.schema import WHOLE_ROW
from .limits import MAPPED_BEFORE_DISCOVERY, SAME_SIZE_RATIO
from .merging import all_ids
from .names import plain_ids
from .shapes import perimeter_ids

SIZE_MAPPED_AT = "size_mapped_at"  # of a fire whose `acres` are its perimeter's; a list may lack the column

_NO_WILDFIRE = ("prescribed", "not a wildfire")


def with_mapped_sizes(
    fires: pd.DataFrame, perimeters: pd.DataFrame, least_acres: float, sized_at: pd.Series
) -> pd.DataFrame:
    """Merged fires, each as large as its own perimeter if that is larger, and `least_acres` or more.

    `perimeters` is `newest_perimeters`. A size that a desk gave, at `sized_at`, outlasts the earlier maps.
    """
    whole = fires[fires["merged_into"].isna() & (fires["problem_field"] != WHOLE_ROW)]
    own = _own_perimeters(whole, perimeters)
    mapped, listed = perimeters.loc[own].set_axis(own.index), fires.loc[own.index]
    is_as_reported = (listed["acres"] >= least_acres) & (mapped["acres"] <= SAME_SIZE_RATIO * listed["acres"])
    mapped = mapped[
        (mapped["acres"] >= least_acres)
        & ~is_as_reported
        & ~mapped["closed"].isin(_NO_WILDFIRE)
        & (listed["incident_type"].fillna("wildfire") == "wildfire")
        & ~(mapped["time"] <= listed["discovered_at"] - MAPPED_BEFORE_DISCOVERY)
        & ~(mapped["time"] <= sized_at.reindex(own.index))
    ]
    if mapped.empty:
        return fires
    acres, before = mapped["acres"].round(), fires.loc[mapped.index]
    grown_at = mapped["time"].mask(before["grown_at"] > mapped["time"], before["grown_at"])
    grown = growth_after(before, acres, grown_at)
    fires = fires.assign(**{SIZE_MAPPED_AT: mapped["time"]})
    for name, values in grown.assign(acres=acres).items():
        fires.loc[mapped.index, name] = values
    return fires


def _own_perimeters(fires: pd.DataFrame, perimeters: pd.DataFrame) -> pd.Series:
    """A perimeter is one fire's: the one that bears its id, or else the largest of its namesakes."""
    found = perimeter_ids(fires, perimeters).dropna()
    ids = plain_ids(all_ids(fires.loc[found.index]))
    by_id = ids.index[ids.to_numpy() == plain_ids(found).loc[ids.index].to_numpy()]
    claims = pd.DataFrame({"has_id": found.index.isin(by_id), "acres": fires["acres"].loc[found.index]})
    return found.loc[claims.sort_values(["has_id", "acres"], ascending=False).index].drop_duplicates()
