"""Gives a threat's situation its reported fires, with the heat and the chances that the board gives them."""

from dataclasses import replace

import pandas as pd

from ..decisions.board import score_reports, seen_in_training
from ..decisions.threatened import with_escalation
from ..ignitions.model import Model, model_before
from ..sources.questions import listed
from ..sources.schema import POSITION, TIME, WHOLE_ROW, conform
from ..weather.report import Weather
from ..zones.forecast import ThreatForecast
from ..zones.forecaster import ThreatForecaster
from ..zones.reports import unplaced_notices
from ..zones.situation import Situation
from .board import Board, BoardChoices, build_board
from .listing import Listing, file_listing
from .live import Watch
from .shipped import shipped_model
from .weather import weather_for

AS_REPORTED = BoardChoices(uses_maps=False)  # a threat sets each report beside its perimeters itself


def with_board(
    situation: Situation, watch: Watch, listing: Listing, model: Model | None, takes_exercise: bool
) -> Situation:
    """The whole list, as the desks have amended it. By default a replay gets a model that never saw it."""
    if model is None and listing.replayed_from:
        model = model_before(listing.replayed_from)
    board = build_board(listing, model or shipped_model(), AS_REPORTED, watch)
    return with_reports_of(situation, board, takes_exercise)


def with_reports_of(situation: Situation, board: Board, takes_exercise: bool) -> Situation:
    listing, model = board.listing, board.model
    fires = board.assessed[board.assessed["merged_into"].isna() & _describes_a_fire(board.assessed)]
    reports = _as_reports(fires, model).assign(as_of=board.known["as_of"].reindex(fires.index))
    is_left_out = not takes_exercise and reports["is_exercise"].any()
    heat = None if is_left_out else board.heat.record
    reports = reports[~reports["is_exercise"]] if is_left_out else reports
    notices = listing.notices if listing.is_stale else ()
    if listing.missing and listing.kind == "live":
        notices = (listing.missing,)
    return replace(
        situation,
        now=situation.now and max(situation.now, board.as_of),
        reports=reports,
        heat=heat,
        heat_source=board.heat.source,
        assess=lambda earlier: _as_reports(score_reports(earlier, model, heat=heat), model),
        notices=(*notices, *unplaced_notices(reports), *situation.notices, *board.heat.notices),
    )


def with_file(situation: Situation, watch: Watch, model: Model, as_of: pd.Timestamp | None) -> Situation:
    """Score the reports of a file with the situation's heat: each at its own moment, or else all at `as_of`.

    Of several states of one fire, the last stands.
    """
    newest = situation.reports[["as_of", "discovered_at"]].max().max()
    listing = file_listing(situation.reports, "", as_of or (None if pd.isna(newest) else newest))
    fires = listing.fires
    is_faulty = fires["problem"].notna() & ~fires["listed_id"].isin(fires["fire_id"][fires["problem"].isna()])
    lost = fires[is_faulty & (fires["problem_field"] != POSITION)]  # `fires_without_rows` names the others
    fires = fires[_describes_a_fire(fires)]
    if as_of is not None:
        fires = fires.assign(as_of=pd.Series(as_of, fires.index, TIME))
    if listing.is_today and model.card["uses_weather"]:
        fires = weather_for(fires, listing.as_of, True, watch).add_to(fires)
    reports = _as_reports(score_reports(fires, model, heat=situation.heat), model)
    notices = [f"{listed(list(ids))}: {problem}" for problem, ids in lost.groupby("problem")["listed_id"]]
    return replace(situation, reports=reports, notices=(*situation.notices, *notices))


def fires_weather(
    watch: Watch, forecaster: ThreatForecaster, forecast: ThreatForecast
) -> tuple[Weather, pd.DataFrame]:
    """The weather of the fires that count, and a table of them with it."""
    fires = conform(forecast.counted[["is_exercise", "latitude", "longitude"]].reset_index())
    is_today = forecaster.situation.is_current and forecast.as_of == forecaster.latest
    weather = weather_for(fires, forecast.as_of, is_today, watch)
    return weather, weather.add_to(fires)


def _as_reports(scored: pd.DataFrame, model: Model) -> pd.DataFrame:
    return with_escalation(scored, model).assign(escalation_seen=seen_in_training(scored, model))


def _describes_a_fire(fires: pd.DataFrame) -> pd.Series:
    """Not a repeat, an earlier state, a later report or a row that could not be read at all."""
    return fires["problem_field"] != WHOLE_ROW
