"""Print what the drift and blending tools find in the LANL earthquake data."""

import argparse
from pathlib import Path

import pandas as pd

from core.extras import lacking_extra
from research.lanl.method import WIDEST_GAP, WINNERS_CYCLES, apply_method


def show(title: str, table: pd.DataFrame | pd.Series) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m research.lanl", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds train.csv, test.csv and segment.csv.gz")
    folder = parser.parse_args().folder
    if missing := [
        name for name in ("train.csv", "test.csv", "segment.csv.gz") if not (folder / name).is_file()
    ]:
        parser.error(f"{folder} lacks {', '.join(missing)}")
    if lacking := lacking_extra("examples", "This example"):
        parser.error(lacking)
    from research.lanl.segment import segment_features

    found = apply_method(folder)
    show(
        f"Gap between training and test (kept up to {WIDEST_GAP})",
        found.screening.set_index("feature")["gap"],
    )
    show("How well an adversary tells them apart (ROC AUC)", pd.Series(found.adversary_auc))
    print(f"Passed screening but gave the table away, so dropped: {', '.join(found.giveaways) or 'none'}")
    show(f"The best of {len(found.subsets):,} subsets of cycles", found.subsets.head(5))
    better = (found.subsets["mean_gap"] < found.winners_gap).mean()
    print(f"\nChosen:  {found.cycles}\nWinners: {WINNERS_CYCLES}")
    print(f"{len(set(found.cycles) & set(WINNERS_CYCLES))} in common.", end=" ")
    print(
        f"The winners' mean gap is {found.winners_gap:.3f}; {better:.1%} of the subsets have a smaller one."
    )
    show("Out-of-fold mean absolute error in seconds, by cycles and folds", found.errors)
    show("Blend weights", found.weights)
    show("Out-of-fold against test predictions", found.predictions)
    counts = pd.read_csv(folder / "segment.csv.gz")["acoustic_data"]
    show("The winners' four features of the raw segment", pd.Series(segment_features(counts)))


if __name__ == "__main__":
    main()
