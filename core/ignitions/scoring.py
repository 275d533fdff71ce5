"""Every fire's status, chance and reason."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..threads import in_threads
from .ground import region_of
from .inputs.families.age import with_age
from .inputs.table import to_table
from .model import Model
from .reasons import family_reasons, main_reasons
from .status import statuses
from .wording import each, with_sizes

SUPPOSED_ACRES = {"chance_at_1_acre": 1, "chance_at_10_acres": 10}
_BATCH_ROWS = 20_000


def score_fires(fires: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The same rows in the same order, each scored at its own `as_of`, or as a fresh report without one.

    Adds `status`, `probability` (only where the status is `scored`), `reason`, `age_hours`, `region`,
    `needs_size_up`, and for fires with no size `chance_at_1_acre` and `chance_at_10_acres`.
    `reason_form` is a scored fire's reason for `wording.with_sizes`.
    """
    scored = with_age(fires).reset_index(drop=True)
    scored["region"] = region_of(scored["latitude"], scored["longitude"])
    status, reason = statuses(scored, model)
    chances = np.full((len(scored), 1 + len(SUPPOSED_ACRES)), np.nan)
    is_scored = status == "scored"
    scored["needs_size_up"] = is_scored & ~(scored["acres"] > 0)
    rows = np.flatnonzero(is_scored)
    if len(rows) > _BATCH_ROWS:  # neighbors share towns, cells and leaves, which then stay in the cache
        north, east = (scored[name].to_numpy()[rows] for name in ("latitude", "longitude"))
        rows = rows[np.argsort(np.floor(north * 4) * 360 + east)]
    batches = [rows[start : start + _BATCH_ROWS] for start in range(0, len(rows), _BATCH_ROWS)]
    results = in_threads(lambda batch: _score(scored.iloc[batch], model), batches)
    for batch, result in zip(batches, results, strict=True):
        chances[batch], reason[batch] = result
    which, forms = pd.factorize(reason)
    return scored.assign(
        status=pd.Series(status, dtype="str"),
        reason=pd.array([with_sizes(form) for form in forms], dtype="str").take(which),
        reason_form=pd.array(forms, dtype="str").take(np.where(is_scored, which, -1), allow_fill=True),
        **dict(zip(["probability", *SUPPOSED_ACRES], chances.T, strict=True)),
    ).set_axis(fires.index)


def _score(fires: pd.DataFrame, model: Model) -> tuple[NDArray[np.float64], NDArray[np.object_]]:
    values = model.values(fires)
    table = to_table(values, model.features)
    log_odds, shares = model.explain(table)
    chances = np.full((len(fires), 1 + len(SUPPOSED_ACRES)), np.nan)
    chances[:, 0], shifts = model.chances(fires, log_odds)
    of_terms = [(term.phrases(fires, shift), shift) for term, shift in zip(model.terms, shifts, strict=True)]
    reasons = main_reasons([*family_reasons(values, shares, model.families), *of_terms])

    unsized = fires["needs_size_up"].to_numpy()
    reasons[unsized] = each(pd.Series(reasons[unsized], dtype=object), "No size reported. {}".format)
    names = [feature.name for feature in model.features]
    if unsized.any() and "acres" in names:
        supposed, asked = table[unsized], fires[unsized]
        for column, acres in enumerate(SUPPOSED_ACRES.values(), start=1):
            supposed[:, names.index("acres")] = acres
            chances[unsized, column], _ = model.chances(asked.assign(acres=acres), model.log_odds(supposed))
    return chances, reasons
