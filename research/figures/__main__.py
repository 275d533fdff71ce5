"""Prints every figure of one part of `verify` as CSV, those that the manual leaves out too."""

import argparse
import csv
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from core.errors import UserError
from research.verify import PARTS, Part


def main(argv: Sequence[str] | None = None, parts: Mapping[str, Part] = PARTS) -> None:
    parser = argparse.ArgumentParser(prog="python -m research.figures", description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="recompute them from this folder of public records (default: print those saved in models/)",
    )
    args = parser.parse_args(argv)
    part = parts[args.part]
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder.")
    try:
        figures = part.recompute(args.data) if args.data else part.stated()
    except (UserError, OSError) as error:
        parser.error(str(error))
    if not figures:
        parser.error(f"models/ holds no figures of {args.part}. Name the public records with --data.")
    rows = ((name, f"{value:.6g}" if value % 1 else int(value)) for name, value in figures.items())
    csv.writer(sys.stdout, lineterminator="\n").writerows([("figure", "value"), *rows])


if __name__ == "__main__":
    main()
