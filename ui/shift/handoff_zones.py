"""The handoff's threatened zones: the Threat page's view of all active fires, cut to the desk's area."""

from dataclasses import replace
from typing import Any

import pandas as pd

from core.decisions.threat_areas import ids_in_area, zones_in_area
from core.errors import UserError
from core.shift.handoff import LEAST_ZONE_CHANCE, threatened_zones, unestimated_fires
from core.watch.board import Board
from core.watch.service import running_watch
from core.watch.timetable import area_timetable
from core.words import listed
from core.zones.forecaster import ThreatForecaster
from core.zones.situation import knows_statuses
from core.zones.states import Basis

from ..board.drawn import fire_name
from ..shell import text
from ..shell.choices import is_metric
from ..shell.provenance import Provenance
from ..threat.answer import (
    official_words,
    threat_provenance,
    timetable_sentences,
)
from ..threat.headline import headline
from ..threat.scenario_controls import plan_for_all_fires
from ..threat.source import chosen_radius_km, session_forecaster
from ..threat.words import NO_ALL_CLEAR, Words, flags, outcome, residents

_MOST_ZONES, _MOST_ORDERED = 10, 4
_MOST_FIRES = 5


def zones_part(board: Board, above: Provenance) -> dict[str, Any]:
    """`above` heads the sheet, and is not said again."""
    try:
        forecaster = session_forecaster()
        forecast = forecaster.forecast(None, forecaster.latest, chosen_radius_km())
    except UserError as error:
        return {"none": f"No estimate. {error}"}
    words = Words(forecast, is_metric(), board.zone)
    layers = threat_provenance(forecaster, None, board.listing)
    layers = replace(layers, sources=tuple(each for each in layers.sources if each not in above.sources))
    local = (text.in_local_time(warning, board.zone) for warning in layers.warnings)
    warnings = [warning for warning in local if warning not in above.warnings]
    warnings += _fire_warnings(board, forecaster, words)
    hours, sources = words.first_open_horizon(), replace(layers, zone=board.zone).source_words
    if not forecast.has_estimate:
        return {"none": headline(words, forecast.zones, hours), "warnings": warnings, "notes": [sources]}
    timetable = area_timetable(running_watch(), forecaster, forecast, plan_for_all_fires(), board.area)
    zones = zones_in_area(threatened_zones(timetable.zones, hours), forecaster, board.area)
    shown = pd.concat([zones[~zones["is_ordered"]][:_MOST_ZONES], zones[zones["is_ordered"]][:_MOST_ORDERED]])
    notes = [*timetable_sentences(timetable, words.metric), f"{sources} {NO_ALL_CLEAR}"]
    if len(zones) > len(shown):
        within = (zones["status"] == "within").sum()
        counts = f"{len(zones):,} zones in all, {within:,} of them within {words.radius} already"
        notes.insert(0, f"{counts}. The rest are on the Threat page.")
    is_known = knows_statuses(forecaster.zones_round(None))
    about = f"chance of fire within {words.radius}, as of {words.stamp(forecast.as_of)}"
    return {
        "about": f"{board.area.label}: {about}",
        "head": [
            "Zone",
            "Fire",
            "Decide by",
            f"Chance by {words.horizon(hours)}",
            "People",
            "Official status",
        ],
        "rows": [_row(words, zone, hours, is_known) for _, zone in shown.iterrows()],
        "none": f"No zone here reaches {LEAST_ZONE_CHANCE:.0%} by {words.horizon(hours)}.",
        "warnings": warnings,
        "notes": notes,
    }


def _row(words: Words, zone: pd.Series, hours: int, is_known: bool) -> list[tuple[str, str]]:
    seen = (
        f"at {words.clock(zone['perimeter_time'])}" if zone["basis"] == Basis.PERIMETER else "and not mapped"
    )
    arrival = words.arrival(zone)
    return [
        (zone["label"], "" if pd.isna(zone["town"]) or zone["is_town"] else zone["town"]),
        (zone["fire_name"], f"{words.distance(zone['gap_km'])} away {seen}"),
        (words.decide_by(zone), arrival and f"arrival {arrival}"),
        (
            outcome(zone["status"], zone[f"prob_{hours}h"], words.is_expired(hours)),
            flags(zone),
        ),
        (residents(zone["population"], zone["is_estimate"]), ""),
        (official_words(words, zone, is_known), ""),
    ]


def _fire_warnings(board: Board, forecaster: ThreatForecaster, words: Words) -> list[str]:
    """The fires that the chances leave out, or know too small."""
    forecast, outgrown = words.forecast, forecaster.outgrown
    here = ids_in_area(forecaster.fires.loc[outgrown.index], forecaster, board.area)
    warnings = words.behind(outgrown[here], most=_MOST_FIRES)
    committed = [board.state.current_id(entry.fire_id) for entry in board.state.committed(board.area.key)]
    fires = unestimated_fires(forecaster, forecast.counted.index, committed)
    if len(fires):
        largest = ", ".join(
            f"{fire_name(fire)} ({text.size(fire['acres'], words.metric)})"
            for _, fire in fires.head(_MOST_FIRES).iterrows()
        )
        warnings.append(
            f"Not in these chances: {text.count(len(fires), 'committed fire')}, small or not seen lately. "
            f"Largest: {largest}."
        )
    if forecast.seen_in_training:
        warnings.append(f"Seen in training: {listed(forecast.seen_in_training, None)}.")
    return warnings
