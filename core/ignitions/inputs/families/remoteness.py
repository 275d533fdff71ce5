"""How far the fire is from towns and people."""

import numpy as np
import pandas as pd

from ....places.towns import people_nearby, town_km
from ...wording import Texts
from ..family import Context, Family, Input, Shares, Values

INPUTS = [
    Input("town_km", "Distance to a town"),
    Input("town_of_5000_km", "Distance to a town of 5,000"),
    Input("city_of_50000_km", "Distance to a city of 50,000"),
    Input("people_nearby", "Town population within 10 km"),
]


def compute(fires: pd.DataFrame, context: Context) -> Values:
    north, east = fires["latitude"].to_numpy(), fires["longitude"].to_numpy()
    return {
        "town_km": town_km(north, east),
        "town_of_5000_km": town_km(north, east, 5000),
        "city_of_50000_km": town_km(north, east, 50_000),
        "people_nearby": people_nearby(north, east),
    }


def reason(values: pd.DataFrame, shares: Shares) -> Texts:
    return np.select(
        [values["town_km"] > 20, values["town_of_5000_km"] > 15, values["people_nearby"] > 50_000],
        np.array(["far from any town", "far from larger towns", "built-up area"], dtype=object),
        "near a town",
    )


FAMILY = Family("remoteness", INPUTS, reason, study_order=200, compute=compute)
