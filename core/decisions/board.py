"""The dispatch board: which fires compete for a slot, in what order, and what the slots hold."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import UserError
from ..heat.measures import with_heat
from ..heat.record import Heat
from ..identity.fires import identify, merge_fires
from ..identity.mapped_sizes import SIZE_MAPPED_AT
from ..identity.merging import split_fires
from ..ignitions.calls import is_numbered_call
from ..ignitions.model import Model
from ..ignitions.scoring import score_fires
from ..places.towns import describe_places
from ..sources.fires import EXERCISE
from ..sources.schema import TIME
from .dispatch.areas import Area, fill_areas
from .dispatch.faults import faults_of_large
from .dispatch.flags import YOUNG_GROWN_ACRES, Radio, gravity, raise_flags
from .dispatch.hot import is_hot, uses_heat
from .dispatch.moment import NEW_HOURS, is_lately_hot, is_new, known_at, newest_time
from .dispatch.stale_calls import is_stale_call

GROUPS = (
    "waiting",
    "stale",
    "passed",
    "apart",
    "already_large",
    "older",
    "contained",
    "not_wildfire",
    "unscorable",
    "merged",
)
"""Where a fire stands, in the board's order. `committed` comes before them all.

A fire with a flag comes first of all: its group is `committed` if it holds a unit, and otherwise `flagged`.
"""

_PLACES = {name: place for place, name in enumerate(("committed", *GROUPS, "flagged"))}
_SCORE_COLUMNS = [
    *("fire_id", "name", "status", "probability", "reason", "is_new", "needs_size_up"),
    *("chance_at_1_acre", "chance_at_10_acres", "region", "acres", "percent_contained", "age_hours"),
    *("latitude", "longitude", "discovered_at", "as_of"),
]
_HEAT_COLUMNS = ["heat_mw", "heat_state"]
_PLACE_COLUMNS = ["town", "town_km", "people_nearby", "state", "county", "area", "source"]


@dataclass(frozen=True)
class Summary:
    """The headline's numbers. Only new fires that compete for these slots count."""

    new_fires: int
    unsized: int
    in_slots: int
    held: float  # escalations expected among the fires in slots
    expected: float  # escalations expected among all of them


def rank_fires(
    fires: pd.DataFrame,
    model: Model,
    slots: int,
    as_of: pd.Timestamp | None = None,
    area: Area | None = None,
    rank_by: str = "chance",
    new_hours: float = NEW_HOURS,
    heat: Heat | None = None,
) -> pd.DataFrame:
    """Every fire in `area`, best first, as of one moment: by default the newest time in `fires`."""
    as_of = newest_time(fires) if as_of is None else as_of
    fires = fill_areas(known_at(fires.reset_index(drop=True), as_of))
    records = split_fires(fires)
    fires = merge_fires(records, identify(records)).iloc[: len(fires)]
    assessed = assess_fires(fires[in_area(fires, area or Area())], model, as_of, new_hours, heat)
    if rank_by == "threat":
        from .threatened import whom_threatened

        assessed = assessed.join(whom_threatened(assessed, model, heat))
    return arrange_board(assessed, slots, rank_by)


def in_area(fires: pd.DataFrame, area: Area) -> pd.Series:
    """A merged fire is in each area that holds one of its records."""
    is_inside = area.holds(fires)
    return is_inside | fires["fire_id"].isin(fires["merged_into"][is_inside].dropna())


def assess_fires(
    fires: pd.DataFrame,
    model: Model,
    as_of: pd.Timestamp,
    new_hours: float = NEW_HOURS,
    heat: Heat | None = None,
) -> pd.DataFrame:
    """Score every fire at one moment, and add its place, its `fault`, and the flags that a board needs."""
    scored = score_reports(fires.assign(as_of=pd.Series(as_of, fires.index, TIME)), model, new_hours, heat)
    places = describe_places(scored["latitude"], scored["longitude"]).set_axis(scored.index)
    has_heat, is_heat_used = is_lately_hot(scored), uses_heat(model)
    return scored.assign(
        **places,
        fault=faults_of_large(scored),
        is_stale_call=is_stale_call(scored),
        is_lately_hot=has_heat,
        is_heat_ignored=has_heat & (not is_heat_used),
        is_size_ignored=(scored["acres"] >= YOUNG_GROWN_ACRES) & (not model.uses_size),
        # With no size and no heat, a low chance would read as an all-clear, so no screen shows it.
        has_chance=(scored["status"] == "scored") & ((scored["acres"] > 0) | (has_heat & is_heat_used)),
    )


def score_reports(
    fires: pd.DataFrame, model: Model, new_hours: float = NEW_HOURS, heat: Heat | None = None
) -> pd.DataFrame:
    """Every row in order, each at its own `as_of` (without one, as a fresh report), with its heat."""
    scored = score_fires(with_heat(fires, heat), model)
    new = is_new(scored, new_hours)
    return scored.assign(is_new=new, needs_size_up=scored["needs_size_up"] & new)


def arrange_board(
    assessed: pd.DataFrame,
    slots: int,
    rank_by: str = "chance",
    committed: Sequence[str] = (),
    committed_elsewhere: Sequence[str] = (),
    passed: Sequence[str] = (),
    radio: Radio | None = None,
    without_engine: Collection[str] = (),
) -> pd.DataFrame:
    """Put assessed fires in order, and add `group`, `rank`, `slot`, `line` and the columns of `raise_flags`.

    `line` is a fire's place among those that wait for an engine. A committed fire that is `without_engine`,
    having only a dozer or the like, keeps the place that it had.

    The `committed` fires keep the first slots, whatever becomes of them. Flagged fires that want an engine
    take the next, and new fires the rest. Flagged fires take the first ranks, and committed ones the next.
    A fire that holds two engines is named twice, and a record that is `merged_into` another takes no slot.
    A region that is ranked apart follows those, and takes slots only where it is all that there is.
    A stale call has a rank, after the waiting fires, and never a slot.
    """
    if slots < 0:
        raise UserError("The number of engines cannot be negative.")
    reinforced = {*committed, *committed_elsewhere} - {*without_engine}
    assessed = raise_flags(assessed, radio or Radio(), reinforced)
    # In arrays, as every click on the board waits for this.
    ids, is_flagged = assessed["fire_id"], assessed["is_flagged"].to_numpy()
    wants_engine = assessed["wants_engine"].to_numpy()
    first_slots = {fire_id: slot for slot, fire_id in reversed(list(enumerate(committed, 1)))}
    held = np.array([first_slots.get(fire_id, np.nan) for fire_id in ids.tolist()], float)
    by_engines = _group(assessed, ids.isin(reinforced), passed)
    group = np.where(ids.isin(without_engine) & (by_engines != _PLACES["merged"]), 0, by_engines)
    is_large, has_fault = group == _PLACES["already_large"], assessed["fault"].notna().to_numpy()
    is_pressing = is_hot(assessed).to_numpy() | (assessed["age_hours"].to_numpy() <= NEW_HOURS) | has_fault
    keys = {
        "settled": ~wants_engine,
        "gravity": gravity(assessed),
        "group": np.where(is_flagged, 0, group),
        "held": np.where(is_flagged, np.nan, held),
        "small": is_flagged & (assessed["status"] != "already_large").to_numpy(),
        "quiet": is_large & ~assessed["is_new"].to_numpy() & ~has_fault,
        "cool": is_large & ~is_pressing,
        "priority": -_priority(assessed, rank_by),
        "heat": -assessed["heat_mw"].fillna(0),
        "acres": -assessed["acres"],
        "fire_id": ids.rank(),
    }
    order = _order_by(*keys.values())
    queue = _order_by(*(key for name, key in keys.items() if name not in ("group", "held")))
    queue = queue[((by_engines == _PLACES["waiting"]) | wants_engine)[queue]]
    line = np.full(len(ids), np.nan)
    line[queue] = np.arange(len(queue)) + 1
    is_listed = np.isin(group, [_PLACES[name] for name in ("waiting", "stale", "apart")])
    is_ranked = (is_listed | is_flagged | ~np.isnan(held))[order]
    next_slot = len(committed) + line
    slot = np.where(np.isnan(held) & (next_slot <= slots), next_slot, held)
    board = assessed.take(order).assign(
        group=pd.array(list(_PLACES), "str").take(group[order]),
        slot=pd.array(slot[order], "Int64"),
        line=line[order],
        rank=pd.arrays.IntegerArray(is_ranked.cumsum(), ~is_ranked),
    )
    if (is_merged := group[order] == _PLACES["merged"]).any():
        board = board.assign(
            reason=board["reason"].mask(is_merged, "The same fire as " + board["merged_into"] + "."),
            needs_size_up=board["needs_size_up"] & ~is_merged,
        )
    return board.reset_index(drop=True)


def summarise(board: pd.DataFrame) -> Summary:
    competes = board["group"].isin(["committed", "flagged", "waiting", "stale", "passed"])
    is_new = (competes & board["is_new"] & (board["status"] == "scored")).to_numpy()
    chances = board["probability"].to_numpy()
    in_slots, unsized = chances[is_new & board["slot"].notna()], board["needs_size_up"].to_numpy()[is_new]
    return Summary(
        int(is_new.sum()), int(unsized.sum()), len(in_slots), np.nansum(in_slots), np.nansum(chances[is_new])
    )


def size_up_order(board: pd.DataFrame) -> pd.Index:
    """The rows of new fires with no size, those where a size would matter most first.

    Most such calls come to nothing, so their own chance says little. Those with heat lead, and stale calls
    come last. Then the order is by the chance at 10 acres over one plus the age in hours, with numbered
    calls after named fires.
    """
    rows = np.flatnonzero(board["needs_size_up"])
    urgency = board["chance_at_10_acres"].fillna(1) / (1 + np.maximum(board["age_hours"], 0))
    keys = [~board["is_lately_hot"], board["is_stale_call"], is_numbered_call(board), -urgency]
    order = _order_by(*(np.asarray(key)[rows] for key in keys), board["fire_id"].take(rows).rank())
    return board.index[rows[order]]


def score_table(scored: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The columns that `score` prints. Each row says if it is simulated, or of a time the model has seen."""
    table = scored[_SCORE_COLUMNS].assign(
        as_of=scored["as_of"].fillna(scored["discovered_at"]),
        model=model.card["name"],
        seen_in_training=seen_in_training(scored, model),
    )
    if scored["is_exercise"].any():
        table["exercise"] = scored["is_exercise"].map({True: EXERCISE})
    return table.assign(**scored.reindex(columns=_HEAT_COLUMNS))


def board_table(board: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The columns that `rank` prints, and with the advice those that the page downloads."""
    if "listed_id" in board:  # rows that share an id are told apart on the board, and printed as they came
        board = board.assign(fire_id=board["listed_id"].fillna(board["fire_id"]))
    if SIZE_MAPPED_AT in board:
        mapped = board[SIZE_MAPPED_AT].dt.strftime(" Size as mapped %Y-%m-%dT%H:%MZ.")
        board = board.assign(reason=board["reason"] + mapped.fillna(""))
    extra = ["advice"] if "advice" in board else []
    extra += ["threatens", "people_threatened"] if "threatens" in board else []
    extra += ["merged_into"] if (board["group"] == "merged").any() else []
    standing = board[["group", *_PLACE_COLUMNS, *extra]]
    scores = score_table(board, model)
    parts = [board[["rank", "slot"]], scores.drop(columns=_HEAT_COLUMNS), standing, scores[_HEAT_COLUMNS]]
    parts.append(board[["flags"]])
    if "slot_unit" in board:
        eta_minutes = board["slot_minutes"].round().astype("Int64")
        parts.append(pd.DataFrame({"unit": board["slot_unit"], "eta_minutes": eta_minutes}))
    return pd.concat(parts, axis=1)


def seen_in_training(fires: pd.DataFrame, model: Model) -> pd.Series:
    """Scored real fires from the period that the model learned from, where it will look better than it is."""
    is_covered = fires["discovered_at"] <= pd.Timestamp(model.card["trained_until"])
    return (fires["status"] == "scored") & ~fires["is_exercise"] & is_covered


def _order_by(*keys: ArrayLike) -> NDArray[np.intp]:
    """Rows by the first key, then the next. A missing value comes last."""
    return np.lexsort([np.asarray(key, float) for key in reversed(keys)])


def _group(assessed: pd.DataFrame, is_committed: pd.Series, passed: Sequence[str]) -> NDArray[np.int_]:
    """Each fire's, by its number in `_PLACES`."""
    status = assessed["status"]
    is_scored, in_region = (status == "scored").to_numpy(), assessed["region"].notna().to_numpy()
    has_main_ground = ((status != "unscorable").to_numpy() & ~in_region).any()
    rules = {
        "merged": assessed.reindex(columns=["merged_into"])["merged_into"].notna(),
        "committed": is_committed,
        "flagged": assessed["is_flagged"],
        "older": is_scored & ~assessed["is_new"].to_numpy(),
        "passed": is_scored & assessed["fire_id"].isin(passed),
        "apart": is_scored & in_region & has_main_ground,
        "stale": assessed["is_stale_call"],
        "waiting": is_scored,
    }
    kinds, names = status.factorize()
    by_status = np.array([_PLACES.get(name, -1) for name in names], int)[kinds]
    return np.select(list(rules.values()), [_PLACES[name] for name in rules], by_status)


def _priority(assessed: pd.DataFrame, rank_by: str) -> pd.Series:
    """By people, the chance counts once with nobody near, 3 times with 1,000 and 5 times with 100,000.

    That weight is a policy, not a finding. A plain product would put every city call above every wild fire.
    By threat, it is the people expected to be threatened, and among equals the chance.
    """
    if rank_by == "chance":
        return assessed["probability"]
    if rank_by == "people":
        return assessed["probability"] * np.log10(10 + assessed["people_nearby"])
    if rank_by == "threat":
        return assessed["people_threatened"].round(1).fillna(0) + assessed["probability"].fillna(0) / 10
    raise UserError(f"Rank by 'chance', 'threat' or 'people', not '{rank_by}'.")
