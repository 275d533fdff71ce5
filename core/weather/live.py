"""Today's forecast and red flag warnings, as two feeds, and the weather that their readings add up to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import pandas as pd

from ..errors import FeedError
from ..places.counties import locate
from ..sources.feeds import nws
from ..sources.feeds.feed import Feed, Needs, Reading
from ..sources.feeds.open_meteo import (
    CREDIT_URL,
    PLACE,
    PLACES_PER_REQUEST,
    Service,
    fetch_hours,
    forecast_service,
)
from ..sources.feeds.open_meteo_quota import reserve
from ..sources.feeds.web import ReplyError
from .columns import no_hours, weather_places
from .day import last_hour_of_day
from .report import AHEAD, Weather

FORECAST_FRESH_FOR = timedelta(hours=1)
FORECAST_USABLE_FOR = timedelta(hours=12)
ALERTS_TRUSTED_FOR = timedelta(minutes=30)
CALLS_A_DAY = 7_000  # of the free 10,000; the rest is for fires that are yet to be reported
MAX_PLACES = 2_000

_PROBED = {"latitude": [38.58, 43.62], "longitude": [-121.49, -116.2]}  # Sacramento and Boise


class ForecastFeed(Feed[pd.DataFrame]):
    """Its value is hourly weather by place, with when each place was `fetched_at`."""

    name, title, follows_needs = "forecast", "Weather forecast", True

    @property
    def url(self) -> str:
        return forecast_service().url

    @property
    def old_after(self) -> timedelta:
        return FORECAST_USABLE_FOR

    def fetch(
        self, last: Reading[pd.DataFrame], needs: Needs, now: datetime
    ) -> Iterator[tuple[pd.DataFrame, datetime]]:
        service, start, hours = forecast_service(), pd.Timestamp(now).floor("h"), _usable(last, now)
        due = _due(pd.DataFrame(needs.places[:MAX_PLACES], columns=PLACE, dtype=float), hours, now)
        spans = _spans(due, start)
        for first in range(0, len(spans), PLACES_PER_REQUEST):
            batch = spans.iloc[first : first + PLACES_PER_REQUEST]
            if service.is_free and (seconds := reserve(len(batch))):
                raise FeedError(f"Open-Meteo's free limit is reached for {seconds // 60 + 1:.0f} min.")
            hours = pd.concat([hours, fetch_hours(service, batch).assign(fetched_at=now)], ignore_index=True)
            hours = hours[hours["fetched_at"] == hours.groupby(PLACE)["fetched_at"].transform("max")]
            yield hours, hours["fetched_at"].min()

    def probe(self) -> str:
        return probe_weather(forecast_service(), pd.Timestamp.now("UTC"))


@dataclass(frozen=True)
class Warnings:
    alerts: tuple[nws.Alert, ...] = ()
    states: frozenset[str] = frozenset()  # whose zones' outlines have been asked for


class WarningFeed(Feed[Warnings]):
    name, title, follows_needs = "nws", "Red flag warnings", True

    @property
    def url(self) -> str:
        return nws.address()

    @property
    def old_after(self) -> timedelta:
        return ALERTS_TRUSTED_FOR

    def fetch(
        self, last: Reading[Warnings], needs: Needs, now: datetime
    ) -> Iterator[tuple[Warnings, datetime]]:
        """Outlines are fetched only in states that have fires. One that fails leaves its state unknown."""
        before, places = last.value or Warnings(), pd.DataFrame(needs.places, columns=PLACE, dtype=float)
        states = before.states | frozenset(locate(places["latitude"], places["longitude"])["state"].dropna())
        if not states:
            return
        alerts, fetched_at = before.alerts, last.fetched_at
        if fetched_at is None or not timedelta(0) <= now - fetched_at < self.every / 2:
            alerts, fetched_at = tuple(nws.fetch_alerts()), now
        outlines = {alert.zone: alert.outline for alert in before.alerts if alert.zone and alert.outline}
        failure = None
        for zone in sorted(
            {alert.zone for alert in alerts if alert.zone and alert.states & states} - {*outlines}
        ):
            try:
                outlines[zone] = nws.zone_outline(zone)
            except FeedError as error:
                failure = error
                if isinstance(error, ReplyError) and (error.may_pass or error.status in (403, 429)):
                    break  # the service is in trouble, or has blocked us for a while: it is not this zone
        placed = (replace(alert, outline=alert.outline or outlines.get(alert.zone or "")) for alert in alerts)
        yield Warnings(tuple(placed), states), fetched_at
        if failure:
            raise failure

    def is_news(self, before: Warnings, after: Warnings) -> bool:
        return before.alerts != after.alerts

    def probe(self) -> str:
        alerts = nws.fetch_alerts()
        if zone := next((alert.zone for alert in alerts if alert.zone), None):
            nws.fetch_outline(zone)
        warnings = sum(alert.event == nws.WARNING for alert in alerts)
        outline = "A zone's outline was read." if zone else "So no zone's outline was tried."
        return f"{warnings:,} zones under a warning, {len(alerts) - warnings:,} under a watch. {outline}"


FORECAST, WARNINGS = ForecastFeed(), WarningFeed()


def places_of(fires: pd.DataFrame) -> tuple[tuple[float, float], ...]:
    """Where weather is wanted, the newest fire first."""
    places = weather_places(fires.sort_values("discovered_at", ascending=False)).dropna().drop_duplicates()
    return tuple(places.itertuples(index=False, name=None))


def live_weather(
    places: tuple[tuple[float, float], ...],
    forecast: Reading[pd.DataFrame],
    warnings: Reading[Warnings],
    now: pd.Timestamp,
) -> Weather:
    """What has arrived for some places."""
    hours = _usable(forecast, now).merge(pd.DataFrame(places, columns=PLACE, dtype=float), on=PLACE)
    problems = {
        "Forecast": forecast.failure,
        "Red flag warnings": warnings.failure,
        "Forecast limit": f"only the {MAX_PLACES:,} newest fires." if len(places) > MAX_PLACES else None,
    }
    return Weather(
        now,
        source=f"Open-Meteo forecast ({CREDIT_URL}, CC BY 4.0) and National Weather Service",
        hours=hours.drop(columns="fetched_at"),
        alerts=warnings.value.alerts if warnings.value else (),
        knows_alerts=warnings.fetched_at is not None and abs(now - warnings.fetched_at) < ALERTS_TRUSTED_FOR,
        fetched_at=None if hours.empty else hours["fetched_at"].min(),
        notices=tuple(f"{topic}: {problem}" for topic, problem in problems.items() if problem),
    )


def probe_weather(service: Service, time: pd.Timestamp) -> str:
    """Two places in one request, each for all the hours that a fire needs."""
    spans = _spans(pd.DataFrame(_PROBED), hour := time.floor("h"))
    if service.is_free and reserve(len(spans)):
        raise ReplyError("This server has used its free calls for now.", 429)
    hours = fetch_hours(service, spans)
    asked = pd.date_range(spans["start"][0], spans["end"][0], freq="h")
    if hours.dropna()["hour"].isin(asked).sum() < len(spans) * len(asked):
        raise FeedError("It answered, but with hours or values missing.")
    first = hours[hours["hour"] == hour].iloc[0]
    terms = " This is the free service, for non-commercial use." if service.is_free else ""
    return (
        f"Sacramento at {hour:%Y-%m-%d %H:%M} UTC: {first['temperature_c']:.0f} °C, "
        f"wind {first['wind_kmh']:.0f} km/h.{terms}"
    )


def _spans(places: pd.DataFrame, hour: pd.Timestamp) -> pd.DataFrame:
    """Whole UTC days, for as long as a forecast may be used: the model takes the day's weather."""
    last_hour = max(hour + FORECAST_USABLE_FOR + AHEAD, last_hour_of_day(hour + FORECAST_USABLE_FOR))
    return places.assign(start=hour.floor("D"), end=last_hour)


def _usable(forecast: Reading[pd.DataFrame], now: datetime) -> pd.DataFrame:
    hours = (
        no_hours().assign(fetched_at=lambda none: none["hour"]) if forecast.value is None else forecast.value
    )
    return hours[hours["fetched_at"].between(now - FORECAST_USABLE_FOR, now + FORECAST_FRESH_FOR)]


def _due(places: pd.DataFrame, hours: pd.DataFrame, now: datetime) -> pd.DataFrame:
    """Places with no forecast, then those with an old one. Many fires stretch what counts as old."""
    held = hours[[*PLACE, "fetched_at"]].drop_duplicates(PLACE)
    fresh_for = FORECAST_FRESH_FOR
    if forecast_service().is_free:
        fresh_for = max(fresh_for, timedelta(days=len(held) / CALLS_A_DAY))
    ages = places.merge(held, on=PLACE, how="left")
    due = ages[~(ages["fetched_at"] > now - fresh_for)]
    return due.sort_values("fetched_at", na_position="first", kind="stable")[PLACE]
