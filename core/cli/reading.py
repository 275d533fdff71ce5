"""The options that settle how a file is read, for every command that reads one."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..sources.options import ReadOptions


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files", "Needed only where a message asks for one.")
    group.add_argument(
        "--column",
        action="append",
        default=[],
        type=_pair,
        metavar="NAME=THEIRS",
        help="read the file's column THEIRS as our NAME; repeat for each. NAME may carry a unit, as in "
        "hectares=Burnt, and cause= leaves a column out",
    )
    group.add_argument(
        "--word",
        action="append",
        default=[],
        type=_word,
        metavar="KIND:THEIRS=OURS",
        help="what a word for a status, type, cause or owner means, as in status:Fini=out; repeat for each",
    )
    for on, off, name, helps in (
        ("--day-first", "--month-first", "day_first", ("03/04 is 3 April", "03/04 is March 4")),
        (
            "--swap-coordinates",
            "--keep-coordinates",
            "swap_coordinates",
            ("latitude and longitude are the wrong way round", "they are right as they stand"),
        ),
        ("--west", "--east", "west", ("longitudes with no sign are west", "they are east")),
        (
            "--midnight-is-date",
            "--midnight-is-time",
            "midnight_is_date",
            ("stamps that are all midnight are dates alone", "they are true times"),
        ),
    ):
        either = group.add_mutually_exclusive_group()
        either.add_argument(on, dest=name, action="store_const", const=True, help=helps[0])
        either.add_argument(off, dest=name, action="store_const", const=False, help=helps[1])
    group.add_argument(
        "--time-zone",
        metavar="ZONE",
        help="UTC or an IANA name, for times that give no zone (default: the fire's)",
    )
    group.add_argument(
        "--size-unit",
        choices=["acres", "hectares", "square_meters", "square_km", "square_feet", "square_miles"],
        help="unit of the size columns",
    )
    group.add_argument("--containment-unit", choices=["percent", "fraction"], help="is half 50 or 0.5?")
    group.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")


def read_options(args: argparse.Namespace) -> "ReadOptions":
    from ..sources.options import ReadOptions

    words: dict[str, dict[str, str]] = {}
    for kind, theirs, ours in args.word:
        words.setdefault(kind, {})[theirs] = ours
    return ReadOptions(
        columns=dict(args.column),
        day_first=args.day_first,
        time_zone=args.time_zone,
        size_unit=args.size_unit,
        decimal={"point": ".", "comma": ","}.get(args.decimal),
        swap_coordinates=args.swap_coordinates,
        containment_unit=args.containment_unit,
        sheet=args.sheet,
        words=words,
        west=args.west,
        midnight_is_date=args.midnight_is_date,
    )


def _pair(text: str) -> tuple[str, str]:
    ours, equals, theirs = text.partition("=")
    if not (ours.strip() and equals):
        raise argparse.ArgumentTypeError(f"{text!r} should look like latitude=LAT_DD")
    return ours.strip(), theirs.strip()


def _word(text: str) -> tuple[str, str, str]:
    kind, _, pair = text.partition(":")
    theirs, _, ours = pair.rpartition("=")
    if not (kind.strip() and theirs.strip() and ours.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} should look like status:Fini=out")
    return kind.strip().lower(), theirs.strip(), ours.strip()
