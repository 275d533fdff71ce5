"""The figures of the summer's replay, and its check against the board itself.

`season_replay` defines the comparison. The cases named for a deadline vary when an engine counts: with no
drive, until the first save that shows 100 acres, or with three hours to spare. Heat is worth less in all
three.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.decisions.analysis.season import MONTHS, SEASON_MODEL, Player, season_budget, season_counts
from core.decisions.dispatch.advice import REINFORCE
from core.decisions.dispatch.areas import Area
from core.heat.record import Heat, in_hours
from core.ignitions.model import load_model
from core.settings import SHIPPED_MODELS
from core.shift.state import DEFAULT_SLOTS
from core.sources.history import feed_at
from core.watch.board import BoardChoices, build_board
from core.watch.listing import file_listing
from research import season_replay as replay
from research.season_looks import save_times

_MOMENTS = 100
_COLUMNS = {"met": "caught", "sent": "sent"} | {
    name + end: name + end for name in ("times_first_sight", "board_times") for end in ("", "_low", "_high")
}


def stated_figures() -> dict[str, float]:
    return {name: value for name, value in _figures(season_counts()).items() if np.isfinite(value)}


def published_figures(data: Path) -> dict[str, float]:
    history, heat = replay.read_season(data)
    states, looks = replay.scored_season(history, heat)
    counts = replay.count_season(looks, replay.play_season(states, looks))
    agrees = agrees_with_board(history, heat, states, looks, _MOMENTS)
    span, saves = (replay.START, replay.END), save_times(history)
    firsts = states[states["is_first"] & states["escalated"] & states["as_of"].between(*span)]
    return _figures(counts) | {
        "season.board.moments": len(agrees),
        "season.board.agree": sum(agrees),
        "season.first_shown_large": int((firsts["as_of"] >= firsts["large_at"]).sum()),
        "season.hours_between_saves": float(np.median(np.diff(in_hours(saves[saves.between(*span)])))),
    }


def agrees_with_board(
    history: pd.DataFrame, heat: Heat, states: pd.DataFrame, looks: pd.DataFrame, moments: int
) -> list[bool]:
    """At moments when a fire is over the floor: whether the replay, with all engines free, sends to just
    the fires that the board advises.
    """
    model, fire_of = load_model(SEASON_MODEL), dict(zip(states["fire_id"], states["fire"], strict=True))
    choices = BoardChoices(slots=DEFAULT_SLOTS, model_folder=SHIPPED_MODELS / SEASON_MODEL, heat=heat)
    offers = replay.by_chance(looks)
    offered = looks.iloc[offers.looks][["as_of", "area", "fire"]]
    agrees = []
    for at, area in offered[["as_of", "area"]].drop_duplicates().sample(moments, random_state=0).to_numpy():
        listing = replace(file_listing(feed_at(history, at), "", at), kind="replay", book=None)
        fires = build_board(listing, model, replace(choices, area=Area(coordination=area))).fires
        own = offers.where(((offered["as_of"] == at) & (offered["area"] == area)).to_numpy())
        sent = looks["fire"].iloc[own.sent(DEFAULT_SLOTS, cut=1)]
        agrees.append(set(sent) == set(fires["fire_id"][fires["advice"] == REINFORCE].map(fire_of)))
    return agrees


def _figures(counts: pd.DataFrame) -> dict[str, float]:
    """Named for the months or the deadline, the engines, and the player."""
    cases = {"summer": season_budget(counts)} | {
        name.lower(): season_budget(counts, [name]) for name in MONTHS
    }
    cases |= {name: season_budget(counts, met=name) for name in replay.DEADLINES[1:]}
    figures: dict[str, float] = {}
    for case, curve in cases.items():
        figures |= {f"season.{case}.fires": curve.fires, f"season.{case}.escalations": curve.escalations}
        for row in curve.table.to_dict("records"):
            key = f"season.{case}.{row['slots']}.{Player(row['ranking']).name.lower()}"
            figures |= {f"{key}.{name}": row[column] for name, column in _COLUMNS.items()}
    return figures
