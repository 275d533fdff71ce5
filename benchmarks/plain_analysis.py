"""The baseline for the analyst's curves and `evaluate`, as a script: `plain_analysis.py PREDICTIONS.csv`.

It counts each 1° block's fires at each level of chance once, so that all draws are one matrix product.
It checks nothing, and gives no calibration slope.
"""

import json
import sys

import numpy as np
import pandas as pd

DRAWS, LEVELS, BINS = 1000, 600, 10
RATIOS = np.geomspace(1, 200, 50)


def resample(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fires, escalations and summed chance, by draw and by level from the highest. Draw 0 is the table."""
    chance, outcome = table["probability"].to_numpy(), table["outcome"].to_numpy()
    block, blocks = pd.factorize(table["latitude"] // 1 * 1000 + table["longitude"] // 1)
    level = np.empty(len(table), int)
    level[np.argsort(-chance)] = np.arange(len(table)) * LEVELS // len(table)
    weights = np.random.default_rng(0).multinomial(len(blocks), np.full(len(blocks), 1 / len(blocks)), DRAWS)
    weights = np.vstack([np.ones(len(blocks)), weights])
    fires, hits, chances = (
        weights @ np.bincount(block * LEVELS + level, each, len(blocks) * LEVELS).reshape(-1, LEVELS)
        for each in (None, outcome, chance)
    )
    return fires, hits, chances


def with_band(draws: np.ndarray) -> list:
    return [draws[0].tolist(), *np.quantile(draws[1:], [0.025, 0.975], axis=0).tolist()]


def curves(table: pd.DataFrame) -> list[list]:
    fires, hits, chances = resample(table)
    sent, caught = fires.cumsum(axis=1), hits.cumsum(axis=1)
    cuts = np.searchsorted(-chances[0] / fires[0], -1 / (1 + RATIOS)).clip(max=LEVELS - 1)
    benefit = (caught[:, cuts] - (sent - caught)[:, cuts] / RATIOS) / sent[:, -1:]
    binned_hits, binned = (each.reshape(len(each), BINS, -1).sum(axis=2) for each in (hits, fires))
    return [with_band(curve) for curve in (caught / caught[:, -1:], benefit, binned_hits / binned)]


def metrics(table: pd.DataFrame) -> dict[str, list]:
    fires, hits, chances = resample(table)
    sent, caught, misses = fires.cumsum(axis=1), hits.cumsum(axis=1), fires - hits
    total, escalations, chance = sent[:, -1], caught[:, -1], chances[0] / fires[0]
    found = {
        "average_precision": (hits * caught / sent.clip(1)).sum(axis=1) / escalations,
        "roc_auc": (misses * (caught - hits / 2)).sum(axis=1) / escalations / (total - escalations),
        "brier": (hits @ (1 - chance) ** 2 + misses @ chance**2) / total,
        "ece": np.abs((hits - chances).reshape(len(hits), BINS, -1).sum(axis=2)).sum(axis=1) / total,
        "recall": caught[:, LEVELS // 20] / escalations,
    }
    return {name: with_band(draws) for name, draws in found.items()}


if __name__ == "__main__":
    print(json.dumps(metrics(pd.read_csv(sys.argv[1]))))
