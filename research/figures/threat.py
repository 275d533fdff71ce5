"""The figures of the shipped threat model: as its card states them, and recomputed.

Skill is Brier skill over distance alone, at 12, 24, 48 and 72 hours and a radius of 5 km, with intervals from
resampling whole fires. It is unweighted and on fires that were mapped again, which a model could win by
overstating every fire. So `with_stopped` brings back the fires that stopped, with their weights. A fire found
in two archives counts as one, and leaves both when it is tested.

`aside` is the third of the fires, picked by a checksum of their ids, that had no part in choosing the form
among about 55 variants. No fire is wholly unseen: the terms of size, distance, time and season come from
format 1, which was chosen among about 25 variants on all of them.

Heat overlaps the perimeters from May 31 to July 23, 2026. Its terms were chosen among eight variants on two
thirds of those few fires, and its gain is over the same model without heat, in the five folds.
"""

import json
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.settings import SHIPPED_MODELS
from core.sources.heat import read_heat
from core.zones.training.train import find_heat, train_threat_model
from research.figures.threat_wind import wind_figures


def stated_figures() -> dict[str, float]:
    return card_figures(json.loads((SHIPPED_MODELS / "zones" / "card.json").read_bytes()))


def published_figures(data: Path) -> dict[str, float]:
    """Fitted and tested again, from the archives."""
    if (heat := find_heat(data)) is None:
        raise UserError(f"{data} holds no season of heat.")
    model, tests = train_threat_model(data, read_heat(heat))
    return card_figures(model.card) | wind_figures(tests["grouped"], data / "weather")


def card_figures(card: dict[str, Any]) -> dict[str, float]:
    """The figures of a card, by the names that the docs use."""
    validation = card["validation"]
    figures = {f"zones.{name}": card[name] for name in ("fires", "fires_with_heat")}
    for name, group in validation["calibration"].items():
        figures |= {f"zones.rate_{name}_{part}": value for part, value in group.items() if value is not None}
    for name, skill in validation["skill"].items():
        figures[f"zones.{name}_skill"] = skill["value"]
        figures |= {
            f"zones.{name}_{part}": skill[part]
            for part in ("low", "high", "fires")
            if skill[part] is not None
        }
    return figures
