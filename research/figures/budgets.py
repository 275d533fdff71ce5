"""The send rule beside its rivals, from a backtest's played years.

Fires get an engine on arrival or never, with no drive and no heat. Net benefit is at the default cost ratio,
and each `lead` is the board's rule less a rival, paired. The rule was chosen on 2023 and 2024. 2025 is no
clean test, since it was known that a fixed threshold did well there.
"""

from pathlib import Path

from core.decisions.analysis.backtest import ENGINES, load_backtest
from core.decisions.analysis.budget_curves import arrival_totals
from core.decisions.analysis.cost import DEFAULT_RATIO
from core.decisions.analysis.simulation import Rule
from core.decisions.analysis.track_record import MODEL, TrackRecord
from core.decisions.dispatch.send_threshold import BUSY_HOURS
from core.errors import UserError
from core.evaluation.intervals import Estimate


def published_figures(model_folder: Path) -> dict[str, float]:
    """For `all` played years and for each, by number of engines and as the `mean` over them."""
    backtest = load_backtest(model_folder)
    if backtest is None:
        raise UserError(f"{model_folder} has no backtest to take figures from.")
    years = backtest.arrivals(MODEL, ENGINES, BUSY_HOURS, DEFAULT_RATIO).played["year"].unique().tolist()
    records = {"all": backtest} | {str(year): backtest.where({"year": [year]}) for year in years}
    return {
        f"decisions.{span}.{name}": value
        for span, record in records.items()
        for name, value in _comparison(record).items()
    }


def _comparison(record: TrackRecord) -> dict[str, float]:
    arrivals = record.arrivals(MODEL, ENGINES, BUSY_HOURS, DEFAULT_RATIO)
    met, sent, net = arrival_totals(record, arrivals, ENGINES, DEFAULT_RATIO)
    counts = record.counts(MODEL)
    counts = counts[counts["year"].isin(arrivals.played["year"])]
    figures = {
        "escalations": float(arrivals.played["escalations"].sum()),
        "expected": float(counts["fires"] @ counts["score"]),
    }
    for rule in met:
        estimates = {
            "met": met[rule],
            "sent": sent[rule],
            "net": net[rule],
            "lead": net[Rule.WAIT] - net[rule],
        }
        for name, each in estimates.items():
            by_fleet = {str(n): Estimate(each.value[at], each.draws[:, at]) for at, n in enumerate(ENGINES)}
            for fleet, one in (by_fleet | {"mean": Estimate(each.value.mean(), each.draws.mean(1))}).items():
                key, (low, high) = f"{fleet}.{Rule(rule).name.lower()}_{name}", one.interval
                figures |= {key: float(one.value), f"{key}_low": low, f"{key}_high": high}
    return figures
