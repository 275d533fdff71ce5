"""`second-engine study`."""

import argparse
import sys
from pathlib import Path

from .progress import showing_progress
from .reading import read_options
from .train import add_recipe_arguments, read_heat_source, read_recipe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="records with final sizes, or a folder of them"
    )
    parser.add_argument(
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="for results.json and report.html; the Evidence page reads MODEL/study",
    )
    parser.add_argument(
        "--quick", action="store_true", help="fewer trials and seeds, on samples of the fires"
    )
    parser.add_argument("--train-through", type=int, metavar="YEAR", help="the training period's last year")
    parser.add_argument(
        "--validate-through",
        type=int,
        metavar="YEAR",
        help="the validation period's last year; the test follows",
    )
    parser.add_argument(
        "--named",
        action="append",
        default=[],
        metavar="NAME[@DATE]",
        help="give this fire's score and rank, as in Park@2024-07-24 (local date); repeat for each",
    )
    parser.add_argument(
        "--transfer",
        nargs=2,
        metavar=("FROM", "TO"),
        help="take a model from one state or area to another (default: CA FL, if the records hold both)",
    )
    add_recipe_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..study.plan import FULL, QUICK, Plan
    from ..study.run import study
    from ..study.workers import early_workers

    pair = tuple(args.transfer) if args.transfer else None
    plan = Plan(QUICK if args.quick else FULL, args.train_through, args.validate_through, args.named, pair)
    with early_workers(), showing_progress() as progress:
        results = study(
            args.files,
            args.output,
            read_options(args),
            read_recipe(args),
            plan,
            progress,
            read_heat_source(args),
        )
    print(*results["findings"], f"The report is {args.output / 'report.html'}.", sep="\n", file=sys.stderr)
