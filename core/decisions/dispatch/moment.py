"""The moment that a board belongs to: what was known then, and which fires were new."""

import pandas as pd

from ...errors import UserError
from ...identity.rows import is_of_last_fire, is_repeat
from ...ignitions.status import FAST_CLOCK_HOURS
from ...sources.growth import GROWN_WITHIN, GROWTH_COLUMNS, with_growth
from ...sources.predictions import LARGE_ACRES
from ...sources.schema import WHOLE_ROW
from ...sources.tables.times import moment_in_utc, no_later_than
from ...words import listed

NEW_HOURS = 24
_DAY = pd.Timedelta(days=1)
_MISTYPED_MONTH = 20 * _DAY
_STILL_NEWS = 3 * _DAY
_WIDEST_ZONE_SLIP = pd.Timedelta(hours=12)  # UTC read as Alaska or Hawaii time, or PM for AM


def is_new(scored: pd.DataFrame, new_hours: float = NEW_HOURS) -> pd.Series:
    """Discovered within `new_hours` of the row's `as_of`, or seen to grow or to be hot within 12 hours of it.

    A large fire whose age cannot be told counts as new, so that it is listed first and handed over.
    """
    if not new_hours > 0:
        raise UserError("A fire must stay new for more than 0 hours.")
    is_active = (scored["as_of"] - scored["grown_at"]).between(pd.Timedelta(0), GROWN_WITHIN)
    is_active |= is_lately_hot(scored)
    is_ageless = (scored["age_hours"] < 0) | scored["discovered_at"].isna()
    is_ageless &= scored["status"] == "already_large"
    return scored["age_hours"].between(-FAST_CLOCK_HOURS, new_hours) | is_active | is_ageless


def is_lately_hot(scored: pd.DataFrame) -> pd.Series:
    """Cloud, or a cool night, must not make a running fire old."""
    return scored["as_of"] - scored["heat_at"] <= GROWN_WITHIN


def newest_time(fires: pd.DataFrame) -> pd.Timestamp:
    """The last time in a list. A mistyped month or year must not make every other fire old."""
    times = _row_times(fires)
    return _now() if times.empty else times[~_is_mistyped(times)].max()


def clock_doubts(fires: pd.DataFrame) -> tuple[str, ...]:
    """Names the rows that `newest_time` passed over, or the one that sets it days after all others."""
    times = _row_times(fires)
    is_mistyped = _is_mistyped(times)

    def named(rows: pd.Series) -> str:
        names = fires["name"].iloc[rows.index[:5]].fillna(fires["fire_id"].iloc[rows.index[:5]])
        some = [f"{name} ({time:%Y-%m-%d})" for name, time in zip(names, rows, strict=False)]
        return listed(some, None, len(rows) - len(some))

    if is_mistyped.any():
        return (
            f"Check the date of {named(times[is_mistyped])}: far later than the other fires, it is taken for "
            "a typo, and does not set the time of the list.",
        )
    if count := _late_rows(times, 2 * _DAY):
        return (
            f"Check the date of {named(times.nlargest(count))}: days later than the other fires, it sets "
            "the time of the list, so they are not new.",
        )
    return ()


def _now() -> pd.Timestamp:
    return pd.Timestamp.now("UTC").floor("s")


def _row_times(fires: pd.DataFrame) -> pd.Series:
    """Each row's last time, indexed by its position."""
    times = fires["discovered_at"].reset_index(drop=True)
    for name in ("as_of", "grown_at"):
        other = fires[name].reset_index(drop=True)
        times = times.mask(times.isna() | (other > times), other)
    return times.dropna()


def _is_mistyped(times: pd.Series) -> pd.Series:
    """Times that have not come, and a stray few that follow a day's list by weeks.

    A time of the last days is never a stray: it is a quiet district's one new fire.
    """
    is_typo = (times > _now() + _WIDEST_ZONE_SLIP) & (times <= _now() + _WIDEST_ZONE_SLIP).any()
    strays = times[~is_typo].nlargest(_late_rows(times[~is_typo], _MISTYPED_MONTH))
    if (strays - _now()).abs().le(_STILL_NEWS).any():
        return is_typo
    return is_typo | times.index.isin(strays.index)


def _late_rows(times: pd.Series, gap: pd.Timedelta) -> int:
    """How many rows, up to three, come `gap` after thrice as many that are mostly of two days."""
    last = times.nlargest(4).tolist()
    for count in range(1, min(3, len(times) // 4) + 1):
        is_apart = last[count - 1] - last[count] >= gap
        if is_apart and times.between(last[count] - 2 * _DAY, last[count]).sum() > (len(times) - count) / 2:
            return count
    return 0


def place_moment(moment: pd.Timestamp, fires: pd.DataFrame, time_zone: str | None = None) -> pd.Timestamp:
    """`moment_in_utc`, at the fires that could be read."""
    placed = fires[fires["problem"].isna()]
    return moment_in_utc(moment, placed["latitude"], placed["longitude"], time_zone)


def known_at(fires: pd.DataFrame, as_of: pd.Timestamp) -> pd.DataFrame:
    """The same rows, with a `problem` on each that does not describe its fire as known at `as_of`.

    Where a list holds several states of one fire, the last one known stands, and shows when it grew.
    Of rows that the times cannot tell apart, the largest stands.
    A last state with no size keeps the one before.
    """
    fires = fires.assign(discovered_at=no_later_than(fires["discovered_at"], fires["has_time_of_day"], as_of))
    reported_at = fires["as_of"].fillna(fires["discovered_at"])
    is_later = (reported_at > as_of) & ~_is_large_and_mistimed(fires, reported_at, as_of)
    fires = _set_aside(fires, is_later, "Reported later than the time of this list.")
    known = fires[fires["problem"].isna()]
    shared = known[known["fire_id"].duplicated(keep=False)]
    if shared.empty:
        return fires
    states = with_growth(shared[shared["as_of"].notna()].rename_axis("row").reset_index()).set_index("row")
    last_at = states.groupby("fire_id")["as_of"].transform("last")
    is_same_fire = is_of_last_fire(states)
    last_acres = states[is_same_fire].groupby("fire_id")["acres"].ffill()
    fires = fires.assign(acres=fires["acres"].fillna(last_acres))
    fires = _set_aside(fires, is_same_fire & (states["as_of"] < last_at), "A later row describes this fire.")
    fires = _set_aside(fires, is_repeat(shared), "This row repeats another.")
    return fires.assign(**{name: fires[name].fillna(states[name]) for name in GROWTH_COLUMNS})


def _is_large_and_mistimed(fires: pd.DataFrame, reported_at: pd.Series, as_of: pd.Timestamp) -> pd.Series:
    """Large fires whose time is more likely a slip than a later report.

    That is a time which has not come yet, one that the list's own time passed over, or a discovery alone
    that a wrong time zone could explain.
    """
    has_not_come = reported_at > pd.Timestamp.now("UTC")
    is_a_zone_off = fires["as_of"].isna() & (reported_at <= as_of + _WIDEST_ZONE_SLIP)
    is_large = (fires["acres"] >= LARGE_ACRES) & ~fires["is_exercise"]
    is_stray = (is_large & (reported_at > as_of)).any() and as_of == newest_time(fires)
    return is_large & (has_not_come | is_a_zone_off | is_stray)


def _set_aside(fires: pd.DataFrame, rows: pd.Series, problem: str) -> pd.DataFrame:
    """Without its size and containment, which would otherwise decide its status."""
    rows = rows.reindex(fires.index, fill_value=False)
    return fires.assign(
        problem=fires["problem"].mask(rows, problem),
        problem_field=fires["problem_field"].mask(rows, WHOLE_ROW),
        acres=fires["acres"].mask(rows),
        percent_contained=fires["percent_contained"].mask(rows),
    )


def undated(feed: pd.DataFrame) -> pd.DataFrame:
    """A feed's rows without the time of fetching, for a saved reply that is scored as of its own day."""
    return feed.assign(as_of=feed["as_of"].where(feed["as_of"].isna()))
