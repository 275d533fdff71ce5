"""`second-engine train`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from .heat import add_heat_argument, given_heat
from .progress import showing_progress
from .reading import add_reading_arguments, read_options

if TYPE_CHECKING:
    from ..ignitions.training.examples import Recipe
    from ..study.train import HeatSource


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="records with final sizes, or a folder of them"
    )
    parser.add_argument("--output", required=True, type=Path, metavar="DIR", help="the model folder to write")
    parser.add_argument("--name", help="what the board calls the model (default: the folder's name)")
    parser.add_argument("--through", type=int, metavar="YEAR", help="learn from no later year")
    add_recipe_arguments(parser)


def add_recipe_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the model")
    group.add_argument(
        "--threshold-acres",
        type=float,
        default=100,
        metavar="N",
        help="the size that counts as an escalation (default: 100)",
    )
    group.add_argument(
        "--moment",
        choices=["report", "size_up", "forecast"],
        default="forecast",
        help="use only columns known by then (default: forecast, which allows all but later ones)",
    )
    group.add_argument(
        "--feature",
        action="append",
        default=[],
        metavar="COLUMN",
        help="also use this column of your own, which you vouch is known at the report; repeat for each",
    )
    group.add_argument(
        "--add-weather",
        action="store_true",
        help="fetch weather at report time from Open-Meteo (free for non-commercial use, limited by the day)",
    )
    heat = group.add_mutually_exclusive_group()
    add_heat_argument(heat, default="off")
    heat.add_argument(
        "--add-heat",
        action="store_true",
        help="fetch NOAA's GOES scans around these fires, from 2022 on; says first how much that is",
    )
    group.add_argument("--single-year", action="store_true", help="accept records of one year")
    group.add_argument("--seed", type=int, default=0, help="for the random choices (default: 0)")
    add_reading_arguments(parser)


def read_recipe(args: argparse.Namespace) -> "Recipe":
    from ..ignitions.training.examples import Recipe
    from ..sources.columns.declarations import Moment

    return Recipe(
        threshold_acres=args.threshold_acres,
        moment=Moment(args.moment),
        own_columns=tuple(args.feature),
        add_weather=args.add_weather,
        allow_single_year=args.single_year,
        seed=abs(args.seed),
    )


def read_heat_source(args: argparse.Namespace) -> "HeatSource | None":
    from ..heat.backfill import backfill_heat

    return backfill_heat if args.add_heat else given_heat(args)


def run(args: argparse.Namespace) -> None:
    from ..study.workers import early_workers

    with early_workers(), showing_progress() as progress:
        from ..study.fit_runner import fit_cache
        from ..study.train import train

        card = train(
            args.files,
            args.output,
            read_options(args),
            read_recipe(args),
            progress,
            through=args.through,
            name=args.name,
            cache=fit_cache(),
            heat=read_heat_source(args),
        ).card
    lines = [f"Trained on {card['fires']:,} fires, of which {card['escalations']:,} escalated."]
    lines += [f"Left out {count:,} {cause}." for cause, count in card["left_out"].items()]
    for year, skill in card["backtest"].get("years", {}).items():
        if "average_precision" in skill:
            rate = skill["escalations"] / skill["fires"]
            lines.append(
                f"{year}, fitted on earlier years: average precision {skill['average_precision'][0]:.3f} "
                f"against a base rate of {rate:.3f}, Brier skill {skill['brier_skill'][0]:.3f}."
            )
    if "with_heat" in (skill := card.get("heat", {}).get("first_sight", {})):
        with_heat, without = (skill[name]["average_precision"][0] for name in ("with_heat", "without_heat"))
        lines.append(
            f"Where there is heat, leaving out a week at a time: average precision {with_heat:.3f} with it, "
            f"and {without:.3f} without."
        )
    print(*lines, f"Saved in {args.output}.", sep="\n", file=sys.stderr)
