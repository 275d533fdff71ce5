"""The answer in a sentence: whom to decide on, and by when. It never names a zone that is ordered out."""

import pandas as pd

from core.words import listed
from core.zones.deciding import Basis
from core.zones.forecast import WORTH_NAMING
from core.zones.threat import REACH_KM

from ..shell import text
from .words import Words, flags, people_total

_NAMED = 3


def headline(words: Words, zones: pd.DataFrame, hours: int) -> str:
    """`zones` are a timetable's."""
    return " ".join(filter(None, headline_parts(words, zones, hours)))


def headline_parts(words: Words, zones: pd.DataFrame, hours: int) -> tuple[str, str]:
    """What presses now, and what comes next, if anything does."""
    forecast, fire = words.forecast, words.forecast.fire
    if fire is not None and pd.notna(fire["inactive"]):
        verb = "was" if pd.isna(fire["closed"]) else "is"
        return f"{fire['name']} {verb} {fire['inactive']}: no estimate.", ""
    subject = "an active fire" if fire is None else fire["name"]
    if zones.empty:
        if fire is None and forecast.counted.empty:
            return "No active fire on this list is large, mapped or likely to grow.", ""
        return f"No zone or town on this list lies within {words.distance(REACH_KM)} of {subject}.", ""
    pressing = zones[zones["is_pressing"]]
    due, later = pressing[pressing["is_due"]], pressing[~pressing["is_due"]]
    is_near = (later["status"] == "within") & later["arrival"].isna()
    near, later = later[is_near], later[~is_near]
    if fire is not None:  # one within reach of another fire alone is named on that fire's page
        near = near[near.index.isin(forecast.within_focus)]
        zones = zones[(zones["fire_id"] == forecast.focus) | zones.index.isin(forecast.within_focus)]
    if len(due):
        lead = f"{_why_due(words, due)} decide now on {_named(words, due)}."
    elif len(near):
        lead = f"Within {words.radius} of {subject}, with {_no_order(near)}: {_named(words, near)}."
    elif len(ordered := zones["is_ordered"][zones["status"] == "within"]) and ordered.all():
        lead = f"Every {_noun(zones)} within {words.radius} of {subject} is under an order."
    elif later["arrival"].notna().any():
        lead = f"No {_noun(zones)} is due for a decision yet on {subject}."
    else:
        lead = f"No {_noun(zones)} is within {words.radius} of {subject}."
    if len(due) and len(near):
        return lead, f"Next: {_label(words, near.iloc[0])}, already within {words.radius}."
    is_labelled = bool((due["arrival_basis"] == Basis.WIND).any())
    return lead, _next(words, later, hours, is_labelled)


def within_words(words: Words) -> str:
    """`4 towns (about 190,000 people) are within 3 mi, 2 under an order.`"""
    zones = words.forecast.zones
    within = zones[zones["status"] == "within"]
    if within.empty:
        return ""
    counted = text.count(len(within), _noun(zones))
    counted += f" ({people_total(within)})" * bool(within["population"].notna().any())
    is_shared = words.forecast.focus is not None and (within["fire_id"] != words.forecast.focus).any()
    ordered = f", {within['is_ordered'].sum():,} under an order" * bool(within["is_ordered"].any())
    verb = "is" if len(within) == 1 else "are"
    return f"{counted} {verb} within {words.radius}{' of it or a fire near it' * bool(is_shared)}{ordered}."


def _next(words: Words, later: pd.DataFrame, hours: int, is_labelled: bool) -> str:
    timed, column = later[later["arrival"].notna()], f"prob_{hours}h"
    if len(timed):
        zone = timed.iloc[0]
        is_scenario = zone["arrival_basis"] == Basis.WIND
        why = " if it runs with the wind" * (not is_labelled) if is_scenario else ", closing fast"
        return f"Next: {_label(words, zone)}, decide by {words.hour(zone['decide_by'])}{why}."
    zones = words.forecast.zones
    if not words.forecast.has_estimate or not (zones["status"] == "outside").any():
        return ""
    if words.is_expired(hours):
        return f"The {hours}-hour forecast has expired."
    if not later[column].max() >= WORTH_NAMING:
        unordered = " with no order" * bool(zones["is_ordered"].any())
        return f"None further{unordered} reaches 1% by {words.horizon(hours)}."
    zone = later.loc[later[column].idxmax()]
    flag = f", {flags(zone)}" * bool(flags(zone))
    return f"Next: {_label(words, zone)}, {text.chance(zone[column])} by {words.horizon(hours)}{flag}."


def _why_due(words: Words, due: pd.DataFrame) -> str:
    fire, bases = words.forecast.fire, set(due["arrival_basis"])
    if Basis.WIND in bases:
        return f"If {'the fires run' if fire is None else fire['name'] + ' runs'} with the wind,"
    subject = "Fire" if fire is None else fire["name"]
    if Basis.CLOSING in bases:
        return f"{subject} is closing fast:"
    return f"{subject} is in or beside {text.count(len(due), _noun(due))} with {_no_order(due)}:"


def _no_order(zones: pd.DataFrame) -> str:
    return "no firm order" if (zones["official"] == "order").any() else "no known order"


def _noun(zones: pd.DataFrame) -> str:
    return "town" if zones["is_town"].all() else "zone"


def _named(words: Words, zones: pd.DataFrame) -> str:
    first = [_label(words, zone) for _, zone in zones.head(_NAMED).iterrows()]
    return listed(first, None, len(zones) - len(first))


def _label(words: Words, zone: pd.Series) -> str:
    """A zone is still to be decided if its order is old or disputed."""
    notes = [zone["fire_name"]] * (words.forecast.focus is None)
    notes += ["order in doubt"] * (zone["official"] == "order")
    return zone["label"] + f" ({', '.join(notes)})" * bool(notes)
