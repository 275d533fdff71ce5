"""What the board shows of heat beyond each fire's own columns: pixels, trends, shared heat and spots."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...heat.looks import CURRENT_HOURS
from ...heat.measures import HeatState, own_pixels, power_by_scan
from ...heat.record import Heat
from ...heat.unreported import SPOT_COLUMNS, WESTERN_LIMIT, SpotLimit, unreported_heat
from ...ignitions.model import Model
from ...ignitions.terms.heat import HeatTerm
from ...places.towns import describe_places
from .areas import fill_areas

TREND_STEPS, TREND_STEP = 12, pd.Timedelta(minutes=10)

_PIXEL = ["latitude", "longitude"]
_REPORT_COLUMNS = ["fire_id", "latitude", "longitude", "discovered_at", "has_time_of_day", "acres"]


@dataclass(frozen=True, eq=False)
class OwnHeat:
    """Of a board's fires, over the trend's two hours."""

    pixels: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["fire_id", *_PIXEL, "is_current"])
    )
    trends: dict[str, list[float]] = field(default_factory=dict)  # by fire: each step's peak MW, oldest first
    shared: dict[str, list[str]] = field(default_factory=dict)  # by fire: who else claims its current pixels

    def pixels_of(self, fire_ids: pd.Series) -> pd.DataFrame:
        """Each once, however many of these fires claim it."""
        theirs = self.pixels[self.pixels["fire_id"].isin(fire_ids)]
        return theirs.groupby(_PIXEL, as_index=False)["is_current"].any()


def uses_heat(model: Model) -> bool:
    return any(isinstance(term, HeatTerm) for term in model.terms)


def is_hot(fires: pd.DataFrame) -> pd.Series:
    return fires["heat_state"] == HeatState.HOT


def is_hot_but_hidden(board: pd.DataFrame) -> pd.Series:
    """Burning, and folded away or ranked by a model that ignores that. A prescribed burn is meant to be."""
    is_left_out = board["group"].isin(["waiting", "passed"]) & board["slot"].isna()
    is_underrated = is_left_out & board["is_heat_ignored"]
    return is_hot(board) & (board["group"].isin(["contained", "unscorable"]) | is_underrated)


def own_heat(assessed: pd.DataFrame, known: pd.DataFrame, heat: Heat | None, as_of: pd.Timestamp) -> OwnHeat:
    """`known` is every listed fire, since one over the area's border can claim the same pixels."""
    since = as_of - TREND_STEPS * TREND_STEP
    warm = assessed["fire_id"][(assessed["heat_at"] > since) & assessed["merged_into"].isna()]
    if heat is None or warm.empty:
        return OwnHeat()
    ids = known["fire_id"]
    asked = known[(ids.isin(warm) | ~ids.isin(assessed["fire_id"])) & known["merged_into"].isna()]
    claims = own_pixels(asked[_REPORT_COLUMNS].assign(as_of=as_of), heat)
    claims = claims[claims["time"] > since]
    claims = claims.assign(is_current=claims["time"] >= as_of - pd.Timedelta(hours=CURRENT_HOURS))
    ours = claims[claims["fire_id"].isin(warm)]
    pixels = ours.round(dict.fromkeys(_PIXEL, 3)).groupby(["fire_id", *_PIXEL], as_index=False)
    names = asked["name"].fillna(asked["fire_id"]).set_axis(asked["fire_id"])
    return OwnHeat(pixels["is_current"].any(), _trends(ours, as_of), _shared(claims, names))


def unreported_spots(
    known: pd.DataFrame, heat: Heat | None, as_of: pd.Timestamp, western: SpotLimit = WESTERN_LIMIT
) -> pd.DataFrame:
    """`unreported_heat`, with each spot's `area` and town. A file's fires are not all that are reported."""
    if heat is None or heat.pixels.empty:
        spots = pd.DataFrame(columns=list(SPOT_COLUMNS)).astype(SPOT_COLUMNS)
    else:
        columns = [*_REPORT_COLUMNS, "state", "county", "area"]
        lists = [known] if heat.reports is None else [known, heat.reports]
        known = pd.concat([each[columns] for each in lists], ignore_index=True).drop_duplicates()
        spots = unreported_heat(heat, as_of, known, western)
    if spots.empty:
        return spots.assign(area=pd.Series(dtype="str"))
    areas = fill_areas(pd.concat([spots, known.dropna(subset="area")], ignore_index=True))["area"]
    return spots.assign(area=areas, **describe_places(spots["latitude"], spots["longitude"]))


def _trends(pixels: pd.DataFrame, as_of: pd.Timestamp) -> dict[str, list[float]]:
    scans = power_by_scan(pixels)
    fire, ids = pd.factorize(scans["fire_id"])
    step = TREND_STEPS - 1 - ((as_of - scans["time"]) // TREND_STEP).to_numpy(int)
    peaks = np.zeros((len(ids), TREND_STEPS))
    np.maximum.at(peaks, (fire, step), scans["mw"].to_numpy())
    return dict(zip(ids, peaks.tolist(), strict=True))


def _shared(claims: pd.DataFrame, names: pd.Series) -> dict[str, list[str]]:
    current = claims.loc[claims["is_current"], ["fire_id"]]
    current = current[current.index.duplicated(keep=False)]
    pairs = current.join(current.add_suffix("_other")).drop_duplicates()
    pairs = pairs[pairs["fire_id"] != pairs["fire_id_other"]]
    return pairs["fire_id_other"].map(names).groupby(pairs["fire_id"].array).agg(sorted).to_dict()
