"""`second-engine rank`: the board as CSV."""

import argparse
import sys
from typing import TYPE_CHECKING

from .heat import given_heat, is_heat_off
from .reading import add_reading_arguments, read_options
from .score import add_model_arguments, write_table

if TYPE_CHECKING:
    import pandas as pd

    from ..watch.board import Board
    from ..watch.listing import Listing
    from ..watch.live import Watch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a list of fires (default: the live feed)")
    engines = parser.add_mutually_exclusive_group()
    engines.add_argument(
        "--slots", type=int, metavar="N", help="engines available (default: as on the live board, else 3)"
    )
    engines.add_argument(
        "--units",
        metavar="FILE",
        help="a roster in place of --slots: unit, latitude, longitude, and optionally kind, station, status",
    )
    parser.add_argument(
        "--as-of",
        metavar="T",
        help="the moment to score at (default: now for the feed, the newest time in a file)",
    )
    parser.add_argument(
        "--area",
        default="all",
        help="state:CA, 'county:CA:Los Angeles', 'area:Great Basin' or radius:LAT,LON,KM (default: all)",
    )
    parser.add_argument(
        "--rank-by",
        choices=["chance", "threat", "people"],
        default="chance",
        help="threat: by people expected to be threatened; people: the chance, weighed by who lives near",
    )
    parser.add_argument("--exercise", action="store_true", help="rank the simulated exercise day instead")
    add_model_arguments(parser)
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..decisions.board import board_table
    from ..decisions.dispatch.areas import parse_area, require_real
    from ..ignitions.model import find_model, load_model
    from ..watch.board import BoardChoices, build_board
    from ..watch.live import Watch

    area, model, watch = parse_area(args.area), load_model(args.model), Watch()
    choices = BoardChoices(
        area,
        args.slots,
        args.rank_by,
        args.new_hours,
        model_folder=find_model(args.model),
        roster=None if args.units is None else _roster(args),
        heat=given_heat(args),
        uses_heat=not is_heat_off(args),
        uses_weather=model.card["uses_weather"] or not args.file,  # a red flag raises the dispatch level
    )
    board = build_board(_listing(args, watch), model, choices, watch)
    require_real(area, board.known)
    ranked, known = board.rows if board.has_roster else board.ranked, board.known
    inside = f"{len(ranked):,} of {len(known):,}" if len(ranked) < len(known) else f"{len(ranked):,}"
    new = (ranked["is_new"] & (ranked["group"] != "merged")).sum()
    notices = [
        *board.weather.notices,
        *board.heat.account(),
        *board.maps.notices,
        f"As of {board.as_of:%Y-%m-%dT%H:%M:%SZ}: {inside} listed, {new:,} new.",
    ]
    if not model.uses_size:
        notices.append("This model ignores size: a fire scores the same at 90 acres as at one.")
    if board.log_fault:
        notices.append(f"Ranked without the desks' calls, corrections and engines. {board.log_fault}")
    if board.area.coordination and known["area"].isna().all():
        notices.append(
            "These fires have no coordination area, so all are listed. Choose a state or a radius."
        )
    if (ranked["group"] == "apart").any():
        notices.append("Alaska is ranked apart, after the rest. For its own engines, add --area state:AK.")
    if board.has_roster:
        notices += _unit_notices(board)
    print(*notices, sep="\n", file=sys.stderr)
    write_table(board_table(ranked, model))


def _roster(args: argparse.Namespace) -> "pd.DataFrame":
    """The options for reading files go to the list of fires if one is given, and otherwise to the roster."""
    from ..errors import UserError
    from ..sources.roster import read_roster

    if not args.file:
        return read_roster(args.units, read_options(args))
    try:
        return read_roster(args.units)
    except UserError as error:
        cause = getattr(error, "prompt", str(error))
        raise UserError(cause, advice="Mend the roster itself: the options apply to the fires.") from error


def _unit_notices(board: "Board") -> list[str]:
    from ..decisions.dispatch.travel import REACH_MINUTES, agency_pace
    from ..watch.units import roads_failure

    fires = board.fires
    by_road, timed = fires["is_by_road"].sum(), fires["slot_unit"].count()
    notices = [f"Engines free: {board.free:,}, of a roster of {len(board.units):,}."]
    if by_road:
        notices.append(f"Times from the road server: {by_road:,} of {timed:,}.")
    if by_road < timed:
        notices.append(f"{'The other times' if by_road else 'Times'} are estimates: {agency_pace().words}.")
    if failure := roads_failure(board.watch):
        notices.append(f"The road server failed. {failure}")
    is_open = fires["slot"].notna() & (fires["group"] != "committed") & fires["slot_unit"].isna()
    if unmet := (is_open | fires["is_out_of_reach"]).sum():
        notices.append(f"Fires in line with no free engine left within {REACH_MINUTES:g} minutes: {unmet:,}.")
    return notices


def _listing(args: argparse.Namespace, watch: "Watch") -> "Listing":
    """The live feed comes with the desks' log, as on the page. Any other list stands alone."""
    from dataclasses import replace

    from ..errors import FeedError, UserError
    from ..sources.feeds.perimeter_layers import PERIMETER_LAYERS
    from ..sources.tables.times import parse_moment
    from ..watch.listing import file_listing, live_listing

    options = read_options(args)
    moment = parse_moment(args.as_of) if args.as_of else None
    if args.exercise and args.file:
        raise UserError("Give a file or --exercise, not both.")
    if args.exercise:
        from ..decisions.dispatch.moment import place_moment
        from ..sources.exercise import EXERCISE_NOW, exercise_day
        from ..sources.history import feed_at

        history = exercise_day()
        as_of = EXERCISE_NOW if moment is None else place_moment(moment, history, options.time_zone)
        return replace(file_listing(feed_at(history, as_of), "", as_of), book=None)
    if args.file:
        from ..decisions.dispatch.moment import clock_doubts
        from ..sources.fires import read_fires

        fires = read_fires(args.file, options)
        for doubt in clock_doubts(fires) if moment is None else ():
            print(doubt, "To rank at another time, add --as-of T.", file=sys.stderr)
        return replace(file_listing(fires, args.file, moment, options.time_zone), book=None)
    if moment is None:
        watch.ask_ahead(*PERIMETER_LAYERS)
    listing = live_listing(watch, moment, options.time_zone)
    if listing.missing:
        raise FeedError(listing.failure or listing.missing)
    source = f"Source: {listing.source}, fetched {listing.fetched_at:%Y-%m-%dT%H:%M:%SZ}."
    print(source, *listing.notices, sep="\n", file=sys.stderr)
    return listing if moment is None else replace(listing, book=None)
