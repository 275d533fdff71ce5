"""A roster that is not saved yet: finishing what was typed, and what saving it would change."""

from dataclasses import dataclass, field, replace

import pandas as pd

from ..errors import UserError
from ..places.sphere import distance_km
from ..sources.roster import AVAILABLE, ENGINE, checked_roster, kinds_by_name, unit_key
from ..sources.tables.positions import looks_unsigned
from ..sources.tables.values import parse_text
from ..words import listed
from .rosters import SAME_STATION_KM

EDITED = ["unit", "kind", "station", "latitude", "longitude"]
_POSITION = ["latitude", "longitude"]


@dataclass(frozen=True)
class Changes:
    """The units' names, by what would become of them."""

    added: list[str]
    changed: list[str]
    removed: list[str]
    kept: list[str]  # left out, but on a fire
    statuses: dict[str, tuple[str, str]]  # of units on no fire: the log's, then the draft's
    renamed: dict[str, str] = field(default_factory=dict)  # each old name by its new one


def finished(typed: pd.DataFrame) -> pd.DataFrame:
    """A checked roster. A station is placed once for all its units, and a longitude needs no minus."""
    units = typed[EDITED].astype(dict.fromkeys(EDITED, "str") | dict.fromkeys(_POSITION, "float64"))
    units = units.assign(unit=parse_text(units["unit"]), station=parse_text(units["station"]))
    units = units.dropna(how="all", subset=units.columns.drop("kind"))
    units["longitude"] = units["longitude"].mask(
        looks_unsigned(units["latitude"], units["longitude"]), -units["longitude"]
    )
    sites = units.dropna(subset=["station", *_POSITION]).drop_duplicates(["station", *_POSITION])
    sites = sites.drop_duplicates("station", keep=False).set_index("station")
    is_blank = units[_POSITION].isna().all(axis=1)
    for name in _POSITION:
        units[name] = units[name].mask(is_blank, units["station"].map(sites[name]))
    return checked_roster(
        units.assign(kind=units["kind"].fillna(kinds_by_name(units["unit"])).fillna(ENGINE))
    )


def with_statuses_kept(draft: pd.DataFrame, units: pd.DataFrame, renamed: dict[str, str]) -> pd.DataFrame:
    """A new name does not free a unit. `renamed` gives each old name by its new one."""
    idle = units[units["fire_id"].isna()]
    statuses = dict(zip(idle["unit"], idle["status"], strict=True))
    kept = {unit_key(new): statuses[old] for new, old in renamed.items() if old in statuses}
    return draft.assign(status=draft["unit"].map(unit_key).map(kept).astype("str").fillna(draft["status"]))


def renames_in(roster: pd.DataFrame, units: pd.DataFrame) -> dict[str, str]:
    """Each old name by its new one, for a file, which cannot say what it renames.

    A new unit is taken for one of its kind that the file drops from the same station. Those that are not
    free are taken first, since the costly mistake is an engine that shows as free and is not.
    """
    new, old = (table["unit"].map(unit_key) for table in (roster, units))
    gone = units[~old.isin(new)].sort_values("status", key=lambda status: status == AVAILABLE, kind="stable")
    renamed: dict[str, str] = {}
    for unit in roster[~new.isin(old)].itertuples() if len(gone) else ():
        km = distance_km(gone["latitude"], gone["longitude"], unit.latitude, unit.longitude)
        if len(alike := gone[(gone["kind"] == unit.kind) & (km <= SAME_STATION_KM)]):
            renamed[unit.unit], gone = alike["unit"].iloc[0], gone.drop(alike.index[0])
    return renamed


def file_changes(roster: pd.DataFrame, units: pd.DataFrame) -> Changes:
    """As `changes_by`, with a renamed unit as the same unit."""
    renamed = renames_in(roster, units)
    new_names = {old: new for new, old in renamed.items()}
    changes = changes_by(roster, units.assign(unit=units["unit"].replace(new_names)))
    return replace(changes, renamed=renamed)


def file_to_save(roster: pd.DataFrame, units: pd.DataFrame, sets_statuses: bool) -> pd.DataFrame:
    """With each renamed unit's status, unless the file's are to be taken and it gives one."""
    renamed = renames_in(roster, units)
    if out := [name for name in units["unit"][units["fire_id"].notna()] if name in renamed.values()]:
        raise UserError(
            f"Not saved: the file seems to rename {listed(out, None)}. Release it from its fire first, "
            "or if the new name is another unit, list both."
        )
    kept = with_statuses_kept(roster, units, renamed)
    return kept.assign(status=roster["status"].fillna(kept["status"])) if sets_statuses else kept


def changes_by(draft: pd.DataFrame, units: pd.DataFrame) -> Changes:
    """`units` are the area's, as the log has them."""
    new, old = (table.set_index(table["unit"].map(unit_key).rename(None)) for table in (draft, units))
    both = new.index.intersection(old.index)
    now, then = new.loc[both], old.loc[both]
    is_same = ((now[EDITED] == then[EDITED]) | (now[EDITED].isna() & then[EDITED].isna())).all(axis=1)
    is_restated = now["status"].notna() & (now["status"] != then["status"]) & then["fire_id"].isna()
    gone = old.drop(both)
    return Changes(
        added=new["unit"].drop(both).tolist(),
        changed=now["unit"][~is_same].tolist(),
        removed=gone["unit"][gone["fire_id"].isna()].tolist(),
        kept=gone["unit"][gone["fire_id"].notna()].tolist(),
        statuses={now["unit"][key]: (then["status"][key], now["status"][key]) for key in both[is_restated]},
    )
