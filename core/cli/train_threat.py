"""`second-engine train-threat`: rebuild the threat model from the perimeter archives."""

import argparse
import sys
from pathlib import Path

from .heat import add_heat_argument, is_heat_off


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder of archives, as listed below")
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="DIR",
        help="the model folder to write; the Threat page offers those in SECOND_ENGINE_HOME/models",
    )
    add_heat_argument(parser, "goes_heat in a season-* folder of DATA, if there is one")


def run(args: argparse.Namespace) -> None:
    from ..sources.heat import read_heat
    from ..study.unmapped_threat import SEASON, train_unmapped_model
    from ..zones.model import check_threat_folder
    from ..zones.training.train import find_heat, train_threat_model

    check_threat_folder(args.output)
    path = None if is_heat_off(args) else args.heat or find_heat(args.data)
    heat = read_heat(path) if path else None
    model, _ = train_threat_model(args.data, heat)
    model.save(args.output)
    if (args.data / SEASON).is_dir():
        train_unmapped_model(args.data).save(args.output)
    else:
        print(f"{args.data} has no {SEASON} folder: nothing was fitted for unmapped fires.", file=sys.stderr)
    card, skill = model.card, model.card["validation"]["skill"]["grouped"]
    with_heat = f"{card['fires_with_heat']:,} of them with heat from {path}"
    if not card["fires_with_heat"]:
        with_heat = "too few of them with heat, so it takes none" if heat else "without heat"
    print(
        f"Wrote {args.output}, from {card['fires']:,} mapped fires, {with_heat}. "
        f"Brier skill over distance alone, on fires that were mapped again: {skill['value']:+.3f}.",
        file=sys.stderr,
    )
