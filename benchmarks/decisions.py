"""Curves, `evaluate` and the sliders, beside scikit-learn loops and a stock Streamlit slider."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import Timing, time_call, time_command
from core.decisions.analysis import reliability
from core.decisions.analysis.backtest import save_backtest
from core.decisions.analysis.budget_curves import period_budget
from core.decisions.analysis.cost import RATIOS
from core.decisions.analysis.cost_curves import cost_curve
from core.decisions.analysis.track_record import MODEL, FireRecord
from tests.support.dashboard import (
    SCREEN,
    chromium,
    free_port,
    open_analysis,
    running_dashboard,
    wait_for_port,
)
from tests.support.predictions import simulated_predictions

DRAWS, BASELINE_DRAWS = 1000, 5

STOCK_PAGE = """
import numpy as np, pandas as pd, plotly.express as px, streamlit as st
curve = pd.DataFrame({"slots": np.arange(200), "recall": np.sqrt(np.arange(200) / 200)})
slots = st.slider("Slots", 0, 199, 50)
st.header(f"{slots} slots catch {curve.recall[slots]:.0%}")
st.plotly_chart(px.line(curve, x="slots", y="recall").add_vline(slots))
"""

# From a slider's input event to the frame after the one that shows it.
TIME_STEPS = """async (slider) => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const spans = [];
  for (let step = 0; step < 40; step++) {
    await frame();
    const start = performance.now();
    slider.value = (step * 3) % slider.max;
    slider.dispatchEvent(new Event("input"));
    await frame();
    spans.push((performance.now() - start) / 1000);
  }
  return spans;
}"""


def timings(scratch: Path) -> Iterator[Timing]:
    for fires in (2_000, 200_000, 2_000_000):
        table, size = simulated_predictions(fires, seed=fires), f"{fires:,} predictions"
        bare = table[["probability", "outcome", "latitude", "longitude"]]
        one_draw = _one_draw_of_scikit_learn(bare, BASELINE_DRAWS if fires < 10**6 else 1)
        yield Timing(
            "Budget, cost and reliability curves, with bands",
            "import",
            size,
            time_call(partial(_all_curves, bare), repeats=3 if fires < 10**6 else 1),
            "pandas and scikit-learn loop (one pass timed, scaled to 1,000 draws)",
            time_call(partial(_plain_curves, bare), repeats=1) * DRAWS,
        )
        bare.to_csv(scratch / "predictions.csv", index=False, float_format="%.8g")
        seconds, peak_mb = time_command("evaluate", scratch / "predictions.csv", "--draws", DRAWS)
        yield Timing(
            "evaluate, 1,000 draws",
            "command",
            size,
            seconds,
            "scikit-learn loop (a few draws timed, scaled to 1,000)",
            one_draw * DRAWS,
            peak_mb,
        )
    records = simulated_predictions(60_000, years=3)
    yield Timing(
        "Save a backtest", "import", "60,000 fires", time_call(partial(save_backtest, records, scratch), 1)
    )
    table.to_parquet(scratch / "large.parquet")
    yield from _sliders(scratch)


def _all_curves(table: pd.DataFrame) -> None:
    record = FireRecord.of(table)
    period_budget(record, MODEL)
    cost_curve(record, MODEL)
    reliability.curves(record)


def _plain_curves(table: pd.DataFrame) -> None:
    outcome, chance = table["outcome"], table["probability"]
    table.sort_values("probability", ascending=False)["outcome"].cumsum()
    metrics.precision_recall_curve(outcome, chance)
    calibration_curve(outcome, chance, n_bins=10, strategy="quantile")
    for ratio in RATIOS:
        outcome[chance >= 1 / (1 + ratio)].agg(["sum", "size"])


def _one_draw_of_scikit_learn(table: pd.DataFrame, draws: int) -> float:
    blocks = list(table.groupby([table["latitude"] // 1, table["longitude"] // 1]).indices.values())
    outcomes, chances = table["outcome"].to_numpy(), table["probability"].to_numpy()
    random = np.random.default_rng(0)

    def draw() -> None:
        rows = np.concatenate([blocks[each] for each in random.integers(len(blocks), size=len(blocks))])
        outcome, chance = outcomes[rows], chances[rows]
        metrics.average_precision_score(outcome, chance)
        metrics.roc_auc_score(outcome, chance)
        metrics.brier_score_loss(outcome, chance)
        calibration_curve(outcome, chance, n_bins=10, strategy="quantile")
        LogisticRegression(C=np.inf).fit(np.log(chance / (1 - chance))[:, None], outcome)

    return time_call(draw, draws)


def _sliders(scratch: Path) -> Iterator[Timing]:
    with chromium() as browser:
        page = browser.new_page(viewport=SCREEN)
        page.set_default_timeout(120_000)
        stock = stock_step(page, scratch)

        def step(name: str, size: str) -> Timing:
            page.locator(".chart").get_by_text("Cost ratio:" if name == "Cost" else "Engines ").wait_for()
            slowest = float(np.quantile(page.locator("#slider").evaluate(TIME_STEPS), 0.95))
            job = f"{name} slider, one step (95th percentile)"
            return Timing(job, "page", size, slowest, "st.slider and Plotly (median)", stock)

        with running_dashboard(scratch / "home") as address:
            for name in ("Budget", "Cost"):
                page.goto(f"{address}/{name}")
                yield step(name, "shipped backtest")
            for kind in ("As fires arrive", "With heat, 2026"):
                page.goto(f"{address}/Budget?budget={kind}")
                yield step("Budget", kind.lower())
            page.goto(f"{address}/Budget?record=Your+file")
            page.locator("input[type=file]").wait_for(state="attached")
            start = time.perf_counter()
            page.set_input_files("input[type=file]", scratch / "large.parquet")
            page.locator(".sentence b").first.wait_for()
            yield Timing(
                "Upload to first Budget curve", "page", "2,000,000 fires", time.perf_counter() - start
            )
            yield step("Budget", "2,000,000 fires")
            open_analysis(page, "Cost")
            yield step("Cost", "2,000,000 fires")


def stock_step(page: Any, scratch: Path) -> float:
    (scratch / "stock.py").write_text(STOCK_PAGE)
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", str(scratch / "stock.py"), f"--server.port={port}"]
    quiet = ["--server.headless=true", "--server.address=localhost", "--browser.gatherUsageStats=false"]
    server = subprocess.Popen([*command, *quiet], stdout=subprocess.DEVNULL)
    try:
        wait_for_port(port, server)
        page.goto(f"http://localhost:{port}")
        page.locator(".js-plotly-plot").wait_for()
        spans = []
        for slots in range(51, 58):
            start = time.perf_counter()
            page.get_by_role("slider").press("ArrowRight")
            page.wait_for_function(f"document.body.innerText.includes('{slots} slots catch')")
            spans.append(time.perf_counter() - start)
        return median(spans)
    finally:
        server.kill()
        server.wait()
