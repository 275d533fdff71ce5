"""The timetable of all an area's fires, kept for as long as its forecast and the weather stand."""

import threading

from cachetools import TTLCache, cached

from ..decisions.dispatch.areas import Area
from ..decisions.threat_areas import ids_in_area
from ..zones.forecast import ThreatForecast
from ..zones.forecaster import ThreatForecaster
from ..zones.scenario_plan import Plan
from ..zones.timetable import Timetable, make_timetable
from .live import Watch
from .threat import REFRESH
from .threat_reports import fires_weather
from .weather import weather_revision


def _key(watch: Watch, _: ThreatForecaster, forecast: ThreatForecast, plan: Plan, area: Area) -> tuple:
    """A timetable holds its forecast, so no other can take that `id`."""
    return watch, weather_revision(watch), id(forecast), plan, area


@cached(TTLCache(4, REFRESH.total_seconds()), _key, condition=threading.Condition())
def area_timetable(
    watch: Watch, forecaster: ThreatForecaster, forecast: ThreatForecast, plan: Plan, area: Area
) -> Timetable:
    here = ids_in_area(forecast.counted, forecaster, area)
    return make_timetable(forecast, plan, fires_weather(watch, forecaster, forecast)[0], here)
