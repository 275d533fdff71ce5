"""Ranking a table that is already in memory, beside the same inputs run through LightGBM alone."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from core.decisions.board import rank_fires
from core.ignitions.inputs.families.age import with_age
from core.ignitions.model import Model, load_model
from core.sources.fires import read_fires

from .harness import Timing, sized, time_call
from .reading import simulated_fires

BASELINE = "LightGBM's predict and a sort, with no reasons"


def plain_rank(fires: pd.DataFrame, model: Model) -> pd.DataFrame:
    scores = model.booster.trees.predict(model.table(with_age(fires)))
    return fires.assign(score=scores).sort_values("score", ascending=False)


def timings(scratch: Path) -> Iterator[Timing]:
    model, path = load_model(), scratch / "fires.csv"
    for count in sized(200, 2_000, 20_000):
        simulated_fires(count).to_csv(path, index=False)
        fires = read_fires(path)
        ours, plain = partial(rank_fires, fires, model, 3), partial(plain_rank, fires, model)
        yield Timing(
            "Rank, with reasons", "import", f"{count:,} fires", time_call(ours), BASELINE, time_call(plain)
        )
