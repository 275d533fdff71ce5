"""Calls that have gone so long with no size that they take no slot.

docs/methods-decisions.md has the records behind the limits.
"""

import numpy as np
import pandas as pd

from ...ignitions.calls import is_numbered_call
from .moment import is_lately_hot

NAMED_HOURS = 9  # from when fewer than 1 in 100 escalate
NUMBERED_HOURS = 1  # none escalated at any age; the hour is for the first crew to arrive and report


def is_stale_call(scored: pd.DataFrame) -> pd.Series:
    """Heat shows that a call is a fire, however long it has gone with no size."""
    limit = np.where(is_numbered_call(scored), NUMBERED_HOURS, NAMED_HOURS)
    return scored["needs_size_up"] & (scored["age_hours"] >= limit) & ~is_lately_hot(scored)
