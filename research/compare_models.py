"""Two models on the first reports of January to May 2026, with a paired interval for their difference.

    python -m research.compare_models DATA MODEL RIVAL

The manual's comparison takes `models/us-2025` as MODEL, and as RIVAL the `models/us` of release 0.1.0, which
was fitted on the same years. That folder is no longer shipped, so `verify` cannot repeat the comparison.
"""

import argparse
from pathlib import Path

import pandas as pd

from core.ignitions.model import Model, load_model
from core.study.paired_scores import figure
from research.figures.unseen import score_unseen


def compare(data: Path, model: Model, rival: Model) -> pd.DataFrame:
    """Each cell is [value, low, high]."""
    fires, found = score_unseen(data, {"model": model, "rival": rival})
    found["difference"] = {metric: one - found["rival"][metric] for metric, one in found["model"].items()}
    table = pd.DataFrame({name: {m: figure(one) for m, one in own.items()} for name, own in found.items()})
    return table.rename_axis(f"{len(fires):,} fires, {fires['outcome'].sum()} escalated")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "model", "rival"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    print(compare(args.data, load_model(args.model), load_model(args.rival)).to_string())


if __name__ == "__main__":
    main()
