"""Every limit on what counts as one fire. docs/research.md says how often they err."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Reach:
    """How far apart two reports may lie, and their discoveries be."""

    km: float
    hours: float

    def holds(self, km: NDArray[np.float64], hours: NDArray[np.float64]) -> NDArray[np.bool_]:
        return (km <= self.km) & (hours <= self.hours)


@dataclass(frozen=True)
class Limits:
    """For two reports. Between lists, a namesake's reach grows by the fire's own width."""

    # Sure
    namesake_on_one_list: Reach = Reach(2, 2)
    namesake_of_a_call: Reach = Reach(5, 6)
    # Agencies' points for the Hughes Fire were 8 km apart, and CAL FIRE's start has been 28 hours wrong.
    namesake_between_lists: Reach = Reach(10, 36)
    unnamed_between_lists: Reach = Reach(1.5, 1.5)
    row_sent_again: Reach = Reach(1, 0)
    # Doubtful
    namesake: Reach = Reach(15, 36)
    neighbor_on_one_list: Reach = Reach(1, 2)
    neighbor_between_lists: Reach = Reach(3, 6)


LIMITS = Limits()
MOST_RECORDS_ON_ONE_LIST = 3  # more of one name are a string of starts, as along a road
WIDEST_FIRE_KM = 45  # half a million acres

# A small record beside a large fire may be a part of it, so its own ending is not known.
BESIDE = Reach(3, 24)

# Rows with one id. A list errs toward two fires, since a merge could hide one from a dispatcher.
# An archive errs toward one, since two halves of a fire could fall on both sides of a test.
ONE_ID_IN_A_LIST = pd.Timedelta(days=1)
ONE_ID_IN_AN_ARCHIVE = pd.Timedelta(days=30)

# Shapes
SHAPES_WITHIN = pd.Timedelta(days=14)
NAMESAKE_SHAPE_DEGREES = 0.03  # about 3 km
SHARED_GROUND = 0.5
LEAST_SIZE_RATIO = 0.1
REPORT_TO_SHAPE_DEGREES = 0.1
MAPPED_BEFORE_DISCOVERY = pd.Timedelta(hours=6)  # clocks and discovery times are that loose
SAME_SIZE_RATIO = 1.05  # an outline measures up to 2.5% over the size that its agency took from it
FINAL_RECORD_WITHIN = pd.Timedelta(days=45)
