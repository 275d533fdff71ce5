"""Whether a model travels: the study's transfer from California to Florida, in FPA FOD.

The live feed holds few Florida fires, so FPA FOD is the better test. Each model scores Florida's fires of
1998, with no weather and no size at the report. It is still a weak test: this copy has only 20 large
California fires, all of 1998, so the split is in space and not in time.
"""

from pathlib import Path

from joblib import Memory

from core.study.experiments.transfer import DEFAULT_PAIR, transfer
from core.study.fit_runner import FitRunner
from core.study.periods import choose_periods
from core.study.plan import FULL, Plan
from core.study.train import load_records


def published_figures(data: Path) -> dict[str, float]:
    _, examples = load_records(data / "records" / "fod4_1997_1998.parquet")
    runner = FitRunner(Memory(None), lambda *_: None, workers=1)
    moved = transfer(examples, choose_periods(examples, Plan()).test_start, DEFAULT_PAIR, FULL, runner)
    figures = {
        f"study.transfer.{name}.{metric}": own[metric][0]
        for name, own in moved["models"].items()
        for metric in ("average_precision", "roc_auc")
    }
    ends = zip(("gap", "gap_low", "gap_high"), moved["transferred_less_local"], strict=True)
    figures |= {f"study.transfer.{end}": value for end, value in ends}
    scored = moved["scored_fires"]
    return figures | {"study.transfer.base_rate": scored["escalations"] / scored["fires"]}
