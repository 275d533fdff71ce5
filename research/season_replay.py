"""Plays the summer of 2026 as the board would have: `python -m research.season_replay DATA`.

It writes the counts in `models/season`. The lower 48 is ranked again at every save of the feed and every
satellite scan, from what was public then. `us-2025` scores it, with heat weights that never saw the fire's
week, though they saw later weeks, as did the list of false heat. June served to choose the form of heat's
term and of hottest first, and July was scored once.

- Each coordination area has its own engines, busy 12 hours once sent. A fire gets one, and none is swapped.
- The fires are those that the board lists as waiting: new, small, not contained and no stale call. There is
  no weather, size-up or flag. A fire that was already large when first shown is not counted.
- The drive is the board's estimate from the nearest town of 2,500, as if a free engine stood there.
- An engine is in time if it arrives by the last save that showed under 100 acres. The feed lags, so a fire,
  above all a hot one, may be larger on the ground.
- In each month, a rule's threshold is raised until it sends no more often than first sight with no heat.

Unlike the board, the replay scores a fire's duplicate records apart, updates neighbors' sizes daily, drops a
fire once it is shown large, and scores only hourly those with no heat near that are old or far under the
floor. `figures.season` counts how often the two still agree.
"""

import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from core.decisions.analysis.backtest import ENGINES, load_backtest
from core.decisions.analysis.cost import DEFAULT_RATIO, threshold
from core.decisions.analysis.season import EVERY_FIRE, MONTHS, SEASON_COUNTS, SEASON_MODEL, Player
from core.decisions.analysis.simulation import HOURS_BETWEEN_AREAS, play
from core.decisions.dispatch.send_threshold import BUSY_HOURS
from core.decisions.dispatch.travel import travel_minutes
from core.evaluation.intervals import Codes, degree_blocks
from core.evaluation.tally import Floats
from core.heat.record import Heat, in_hours
from core.ignitions.model import load_model
from core.places.clock import time_zones
from core.places.towns import nearest_town, towns
from core.settings import SHIPPED_MODELS
from core.sources.history import read_history
from research.figures.escalation import season_files
from research.season_looks import season_looks, season_states
from research.shipped_heat import season_heat

START, JULY, END = (pd.Timestamp(day, tz="UTC") for day in ("2026-06-01", "2026-07-01", "2026-07-20"))
FLOOR = float(threshold(DEFAULT_RATIO))
STATION_TOWN = 2500  # people: an engine sets out from the nearest town of this size
SPARE_HOURS = 3
DEADLINES = ("met", "met_by_first_large", "met_with_hours_to_spare", "met_with_no_drive")

_CELL = ["month", "area", "block"]
_RAISED = np.geomspace(1, 1 / FLOOR, 300)  # by how much a send threshold may be raised


@dataclass(frozen=True)
class Offers:
    """The `looks` open to a player, in its order. It sends where `merit` reaches one of its `cuts`."""

    looks: Codes
    hours: Floats  # on one line for all areas
    fire: Codes
    merit: Floats  # with each of `ENGINES` free, and never less for more
    cuts: Floats

    def where(self, chosen: np.ndarray) -> "Offers":
        return Offers(
            self.looks[chosen], self.hours[chosen], self.fire[chosen], self.merit[chosen], self.cuts
        )

    def sent(self, engines: int, cut: float) -> Codes:
        """The looks that get an engine."""
        own = self.where(self.merit[:, engines - 1] >= cut)
        return own.looks[play(own.hours, 1 + (own.merit < cut).sum(1), engines, BUSY_HOURS, own.fire)]

    def sent_level(self, engines: int, most: int) -> Codes:
        """At a cut just high enough to send no more than `most`. That choice sees no outcome."""
        if len(lowest := self.sent(engines, self.cuts[0])) <= most or len(self.cuts) == 1:
            return lowest
        level = bisect_left(self.cuts, True, key=lambda cut: len(self.sent(engines, cut)) <= most)
        return self.sent(engines, self.cuts[level])


def read_season(data: Path) -> tuple[pd.DataFrame, Heat]:
    areas = data / "reports" / "predictive_service_areas_2022.parquet"
    return read_history([*season_files(data), areas]), season_heat(data)


def scored_season(
    history: pd.DataFrame, heat: Heat, start: pd.Timestamp = START, end: pd.Timestamp = END
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Its states and its looks."""
    model = load_model(SEASON_MODEL)
    states = season_states(history, model, start)
    return states, season_looks(history, states, heat, model, (start, end), FLOOR)


def board_thresholds(looks: pd.DataFrame, recent: pd.Series) -> Floats:
    """At each look, with each of `ENGINES` free."""
    backtest = load_backtest(SHIPPED_MODELS / SEASON_MODEL)
    assert backtest is not None
    past = backtest.expected_fires()
    assert past is not None
    bars = np.empty((len(looks), len(ENGINES)))
    for area, rows in looks.groupby("area").indices.items():
        own = looks.iloc[rows]
        fires = own.drop_duplicates("fire")
        zone = pd.Series(time_zones(fires["latitude"], fires["longitude"])).mode()[0]
        ground, local = past.ground(past.counts["area"] == area), own["as_of"].dt.tz_convert(zone)
        bars[rows] = ground.bars_at(local, recent.to_numpy()[rows], len(ENGINES), BUSY_HOURS, FLOOR)
    return bars


def by_chance(looks: pd.DataFrame, board: str = "") -> Offers:
    """As the board sends, or with `_cold` one that has no satellites. Merit is chance over send threshold."""
    chance = looks[f"chance{board}"].to_numpy()
    offers = _in_order(looks, chance, looks[f"is_waiting{board}"] & (chance >= FLOOR))
    own = looks[["area", "fire", "latitude", "longitude", "as_of", f"recent{board}"]].iloc[offers.looks]
    return replace(offers, merit=offers.merit / board_thresholds(own, own[f"recent{board}"]), cuts=_RAISED)


def play_season(states: pd.DataFrame, looks: pd.DataFrame, fleets: Sequence[int] = ENGINES) -> pd.DataFrame:
    """Every dispatch: its `look`, `player` and `engines`, its cell, and whether it meets each deadline.

    Each month begins with every engine free.
    """
    looks = _with_deadlines(states, looks)
    fire, month = pd.factorize(looks["fire"])[0], looks["month"].cat.codes.to_numpy()
    allowed: dict[tuple[int, int], int] = {}
    dispatches = []
    for (player, offers), engines in product(_players(looks), fleets):
        sent = np.empty(0, np.intp)
        for each in range(len(MONTHS)):
            own = offers.where((month[offers.looks] == each) & ~np.isin(offers.fire, fire[sent]))
            now = own.sent_level(engines, allowed.get((engines, each), len(looks)))
            allowed.setdefault((engines, each), len(now))
            sent = np.r_[sent, now]
        dispatches.append(pd.DataFrame({"look": sent, "player": player.value, "engines": engines}))
    return pd.concat(dispatches, ignore_index=True).join(looks[[*_CELL, *DEADLINES]], on="look")


def count_season(looks: pd.DataFrame, dispatches: pd.DataFrame) -> pd.DataFrame:
    """As `season_counts` has them. A fire counts in the month in which it last waited as a small one."""
    fires = _in_cells(looks[looks["is_waiting"]].sort_values("as_of").drop_duplicates("fire", keep="last"))
    fires = fires.assign(player=EVERY_FIRE, engines=0, **dict.fromkeys(DEADLINES, fires["escalated"]))
    rows = pd.concat([dispatches, fires], join="inner").assign(sent=1).astype({"month": "str"})
    return rows.groupby([*_CELL, "player", "engines"], as_index=False).sum()


def _in_cells(looks: pd.DataFrame) -> pd.DataFrame:
    return looks.assign(
        month=pd.Categorical.from_codes((looks["as_of"] >= JULY).astype(int), pd.Index(MONTHS)),
        block=degree_blocks(looks["latitude"], looks["longitude"]),
    )


def _with_deadlines(states: pd.DataFrame, looks: pd.DataFrame) -> pd.DataFrame:
    """Whether an engine sent at each look would reinforce an escalation, by each of `DEADLINES`."""
    ends = states[states["escalated"] & (states["status"] == "scored")]
    stations = towns().iloc[nearest_town(ends["latitude"], ends["longitude"], STATION_TOWN)[0]]
    drive_hours = looks["state"].map(pd.Series(travel_minutes(stations, ends).diagonal() / 60, ends.index))
    sent, small_until = in_hours(looks["as_of"]), in_hours(looks["small_until"])
    arrives = sent + drive_hours.to_numpy()
    in_time = (
        arrives <= small_until,
        arrives < in_hours(looks["large_at"]),
        arrives + SPARE_HOURS <= small_until,
        looks["escalated"].to_numpy() & (sent <= small_until),
    )
    return _in_cells(looks).assign(**dict(zip(DEADLINES, in_time, strict=True)))


def _players(looks: pd.DataFrame) -> Iterator[tuple[Player, Offers]]:
    """First sight comes first, since it sets how many dispatches the others may make."""
    cold, hot, is_first = by_chance(looks, "_cold"), by_chance(looks), looks["is_first"].to_numpy()
    yield Player.FIRST_SIGHT, cold.where(is_first[cold.looks])
    yield Player.RECONSIDERED, cold
    yield Player.FIRST_SIGHT_HEAT, hot.where(is_first[hot.looks])
    yield Player.BOARD, hot
    yield Player.UNLIMITED, replace(hot, cuts=np.ones(1))
    # Sizes come in round numbers. Drawing lots among equals lets a rival use all of its dispatches.
    lot = 1 + pd.util.hash_pandas_object(looks["fire"], index=False).to_numpy() / 2**64 / 100
    acres = looks["acres"].where(looks["acres"] >= 1, 0).to_numpy() * lot
    # Energy did better in June than power now, or power with size. Size only ranks the fires with no heat.
    energy = looks["heat_mwh"].fillna(0).to_numpy() * lot + acres / 1e4
    for player, merit, board in ((Player.HOTTEST, energy, ""), (Player.BIGGEST, acres, "_cold")):
        offers = _in_order(looks, merit, looks[f"is_waiting{board}"] & (merit > 0))
        yield player, replace(offers, cuts=np.r_[np.unique(offers.merit[:, 0]), np.inf])
    yield Player.FORESIGHT, _in_order(looks, lot, looks["is_waiting"] & looks["met"])


def _in_order(looks: pd.DataFrame, merit: Floats, is_offered: pd.Series) -> Offers:
    """By area and time, and at each moment the best first."""
    hours = in_hours(looks["as_of"]) + pd.factorize(looks["area"])[0] * HOURS_BETWEEN_AREAS
    rows = np.flatnonzero(is_offered)
    rows = rows[np.lexsort((-merit[rows], hours[rows]))]
    merits = np.broadcast_to(merit[rows, None], (len(rows), len(ENGINES)))
    return Offers(rows, hours[rows], pd.factorize(looks["fire"])[0][rows], merits, np.zeros(1))


if __name__ == "__main__":
    season = scored_season(*read_season(Path(sys.argv[1])))
    SEASON_COUNTS.parent.mkdir(exist_ok=True)
    count_season(season[1], play_season(*season)).to_parquet(SEASON_COUNTS, index=False, compression="zstd")
