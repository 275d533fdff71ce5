"""`second-engine threat`: the chance that each fire comes near each evacuation zone."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import FeedError, UserError
from .heat import add_heat_argument, given_heat, is_heat_off
from .output import print_csv
from .reading import add_reading_arguments, read_options

if TYPE_CHECKING:
    import pandas as pd

    from ..heat.record import Heat
    from ..watch.live import Watch
    from ..zones.situation import Situation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "perimeters",
        nargs="*",
        type=Path,
        metavar="PERIMETERS",
        help="GeoJSON, Esri JSON, shapefile, geodatabase, KML, KMZ, GeoPackage or GeoParquet "
        "(default: the live layers, unless there is --fires)",
    )
    parser.add_argument(
        "--fires",
        metavar="FILE",
        help="a list of fires: those with no perimeter are forecast from their reports",
    )
    parser.add_argument(
        "--zones",
        action="append",
        type=Path,
        metavar="FILE",
        help="evacuation zones; repeat for each file (default: see below)",
    )
    parser.add_argument(
        "--as-of",
        metavar="T",
        help="use only what was known by then (default: each fire's newest perimeter or report)",
    )
    parser.add_argument("--radius-km", type=float, default=5.0, help="how near is a threat (default: 5)")
    parser.add_argument(
        "--census",
        metavar="FILE",
        help="block groups, for zones with no population; 'download' fetches and keeps the Census Bureau's",
    )
    parser.add_argument(
        "--format", choices=["csv", "geojson"], default="csv", help="geojson adds each zone's shape"
    )
    parser.add_argument("--model", type=Path, metavar="DIR", help="a folder from train-threat")
    parser.add_argument(
        "--escalation-model", metavar="DIR", help="for the chances of --fires (default: the US model)"
    )
    add_heat_argument(parser, "live, for the live layers and for today's --fires")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..sources.feeds.census import download_census, read_census, saved_census
    from ..sources.questions import listed
    from ..sources.threat_files import read_threat_files
    from ..watch.live import Watch
    from ..watch.threat import mapped_situation, with_zones
    from ..zones.chances import load_threat_models
    from ..zones.forecaster import ThreatForecaster
    from ..zones.geojson import to_geojson
    from ..zones.model import SHIPPED
    from ..zones.situation import unmapped_situation
    from ..zones.threat import fires_without_rows, threat_table

    options, models, watch = read_options(args), load_threat_models(args.model or SHIPPED), Watch()
    if args.escalation_model and not args.fires:
        raise UserError("--escalation-model scores the fires of --fires. Give that too.")
    perimeters, fires, zones = read_threat_files(args.perimeters, args.fires, args.zones, options)
    if args.census == "download":
        census = download_census()
    else:
        census = read_census(args.census) if args.census else saved_census()

    is_live = perimeters is None and fires is None
    if is_live or perimeters is not None:
        situation = mapped_situation(watch, None, perimeters)
    else:
        situation = unmapped_situation(None)
    if is_live and situation.fetched_at is None:
        raise FeedError(" ".join(situation.notices) or "Both perimeter layers are switched off.")
    situation = situation if fires is None else situation.with_reports(fires)
    as_of = situation.moment(args.as_of, options.time_zone) if args.as_of else None
    as_of = as_of or (situation.now if is_live else None)
    if (is_live or args.fires or args.heat is not None) and not is_heat_off(args):
        situation = _with_heat(situation, watch, given_heat(args), as_of)
    if fires is not None:
        from ..ignitions.model import load_model
        from ..watch.threat_reports import with_file

        situation = with_file(situation, watch, load_model(args.escalation_model), as_of)

    situation = with_zones(watch, situation, zones)
    ground, found = ThreatForecaster(situation, census, models).whole_survey(as_of)
    table = threat_table(ground, args.radius_km, models)
    missing = fires_without_rows(situation.perimeters, ground, situation.reports)
    notices = [*situation.notices, *found.notices, *missing]
    tested = ground.fires.loc[table["fire_id"][table["status"] == "outside"].unique()]
    if seen := list(tested.index[models.have_seen(tested, ground.perimeters)]):
        notices.append(f"Seen in training, so no test of the model: {listed(seen)}.")
    if ground.fires["is_exercise"].any():
        notices.append("EXERCISE: these fires are simulated.")
    newest = "each fire's newest perimeter" + " or report" * (fires is not None)
    about = (
        f"As of {as_of.isoformat() if as_of else newest}, within {args.radius_km:g} km, for {found.source}."
    )
    print(about, *notices, sep="\n", file=sys.stderr)
    if args.format == "csv":
        print_csv(table)
        return
    shapes = found.table.set_index("zone_id")["geometry"].loc[table["zone_id"]].to_numpy()
    print(to_geojson((table, shapes)), end="")


def _with_heat(
    situation: "Situation", watch: "Watch", given: "Heat | None", as_of: "pd.Timestamp | None"
) -> "Situation":
    from dataclasses import replace

    from ..watch.heat import heat_for_rows

    moments = situation.moments_asked(as_of)
    if moments.empty:
        return situation
    seen = heat_for_rows(moments, watch, given)
    return replace(situation, heat=seen.record, notices=(*situation.notices, *seen.account()))
