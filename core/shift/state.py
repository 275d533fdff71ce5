"""What stands now in a book."""

import sqlite3
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import pandas as pd

from ..decisions.dispatch.flags import SIZE_UP_LASTS, Spread
from ..errors import UserError
from ..identity.fires import Verdict, linked_ids
from ..identity.merging import ids_of
from ..sources.columns.declarations import OPTIONAL_COLUMNS
from ..sources.roster import AVAILABLE, ENGINE, unit_key
from ..sources.schema import CAUSES, OWNERS
from .entries import Entry, standing_entries, standing_on
from .rosters import Listed, listed_units, units_of
from .store import decode, stamp
from .units import status_of, units_table

DEFAULT_SLOTS = 3
CALL_PREFIX = "call-"
PASS_LASTS = pd.Timedelta(hours=24)
CORRECTION_LASTS = pd.Timedelta(days=30)
_SIGHTINGS_SEARCHED = 20_000  # weeks of the national feed; the table has no index by fire


@dataclass(frozen=True)
class ShiftState:
    """The standing entries of each kind, by the id that they were made under; `slot_counts` is by area."""

    sends: list[Entry] = field(default_factory=list)  # oldest first; one fire may hold several
    passes: dict[str, Entry] = field(default_factory=dict)
    sizes: dict[str, Entry] = field(default_factory=dict)
    positions: dict[str, Entry] = field(default_factory=dict)
    inputs: dict[str, Entry] = field(default_factory=dict)
    calls: dict[str, Entry] = field(default_factory=dict)
    slot_counts: dict[str, int] = field(default_factory=dict)

    releases: dict[str, Entry] = field(default_factory=dict)
    verdicts: list[Verdict] = field(default_factory=list)
    last_seen: dict[str, dict[str, Any]] = field(default_factory=dict)  # what open calls were merged with
    current_ids: dict[str, str] = field(default_factory=dict)

    drawdowns: dict[str, int] = field(default_factory=dict)  # by area, where a desk has set one
    levels: dict[str, Entry] = field(default_factory=dict)  # dispatch levels, likewise
    size_ups: dict[str, Entry] = field(default_factory=dict)
    roster: Entry | None = None
    statuses: dict[str, Entry] = field(default_factory=dict)  # by `unit_key`
    now: pd.Timestamp = field(default_factory=lambda: pd.Timestamp.now("UTC"), compare=False)

    @cached_property
    def commitments(self) -> dict[str, Entry]:
        """The last send under each id."""
        return {str(entry.fire_id): entry for entry in self.sends}

    @cached_property
    def listed(self) -> dict[str, Listed]:
        """The roster's units by `unit_key`, and any that an undo has left on a fire without a listing."""
        listed = listed_units(self.roster)
        out = {key: entry.change.get("listed") for key, entry in self.statuses.items() if key not in listed}
        return listed | {key: unit for key, unit in out.items() if unit}

    @cached_property
    def units(self) -> pd.DataFrame:
        """`UNIT_COLUMNS` for every area's units, placed as of the moment that the log was read."""
        return self.units_in("all")

    def units_in(
        self, area: str, now: pd.Timestamp | None = None, fires: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """An area's `units`, and others that it has sent. `fires` gives today's names and positions."""
        ours = units_of(self.listed, area).keys() | {unit_key(e.unit) for e in self.committed(area) if e.unit}
        known: dict[Any, Any] = {key: entry.change for key, entry in self.positions.items()}
        if fires is not None and ours:
            ids = {self.current_id(entry.fire_id) for entry in self.statuses.values()}
            held = fires.loc[fires["fire_id"].isin(ids), ["fire_id", "name", "latitude", "longitude"]]
            known |= {fire["fire_id"]: fire for fire in held.to_dict("records")}
        listed = {key: unit for key, unit in self.listed.items() if key in ours}
        return units_table(listed, self.statuses, now or self.now, self.current_ids, known)

    def has_roster(self, area: str) -> bool:
        """Whether named engines take the place of this area's plain count."""
        return bool(self._engine_statuses(area))

    def _engine_statuses(self, area: str) -> list[str]:
        units = units_of(self.listed, area).items()
        return [status_of(self.statuses.get(key)) for key, unit in units if unit["kind"] == ENGINE]

    def under(self, current_ids: dict[str, str]) -> "ShiftState":
        """With each fire's passes and corrections under the id that it now goes by. The newest stands."""

        def newest(*kinds: dict[str, Entry]) -> dict[str, Entry]:
            found: dict[str, Entry] = {}
            for entry in sorted((entry for kind in kinds for entry in kind.values()), key=lambda e: e.id):
                key = current_ids.get(str(entry.fire_id), str(entry.fire_id))
                found[key] = (
                    replace(entry, change=found[key].change | entry.change) if key in found else entry
                )
            return found

        if not current_ids:
            return self
        decided = newest(self.passes, self.releases)
        return replace(
            self,
            passes={key: entry for key, entry in decided.items() if entry.action == "pass"},
            sizes=newest(self.sizes),
            positions=newest(self.positions),
            inputs=newest(self.inputs),
            size_ups=_merged_size_ups(self.size_ups, current_ids),
            current_ids=current_ids,
        )

    def current_id(self, fire_id: str | None) -> str:
        return self.current_ids.get(str(fire_id), str(fire_id))

    def engines(self, fire_id: str) -> list[Entry]:
        """The sends that a fire holds under any of its ids, of any kind of unit, oldest first."""
        return [entry for entry in self.sends if self.current_id(entry.fire_id) == fire_id]

    def slots(self, area: str) -> int:
        """The plain count, or a roster's free engines, with one more for each send that is outside it."""
        if self.has_roster(area):
            return self.free(area) + len(self.committed(area))
        named = sum(entry.unit is not None for entry in self.committed(area))
        return self.slot_counts.get(area, DEFAULT_SLOTS) + named

    def committed(self, area: str) -> list[Entry]:
        """The sends of this area's desks, oldest first."""
        return [entry for entry in self.sends if entry.area == area]

    def free(self, area: str) -> int:
        """Engines alone: a dozer or an aircraft is not counted."""
        if statuses := self._engine_statuses(area):
            return statuses.count(AVAILABLE)
        return max(self.slots(area) - len(self.committed(area)), 0)


def _merged_size_ups(size_ups: dict[str, Entry], current_ids: dict[str, str]) -> dict[str, Entry]:
    """A size-up replaces those that its desk was shown. One made before a merge adds to the other's."""
    found: dict[str, Entry] = {}
    replaced: set[tuple[str, str]] = set()
    for key, entry in reversed(size_ups.items()):
        fire_id = current_ids.get(key, key)
        if (later := found.setdefault(fire_id, entry)) is not entry and (fire_id, key) not in replaced:
            spreads = (later.change.get("spread"), entry.change.get("spread"))
            change = {
                "spread": max(spreads, key=[None, *Spread].index),
                "reported": [*dict.fromkeys(later.change["reported"] + entry.change["reported"])],
            }
            found[fire_id] = replace(later, change=change)
        replaced |= {(fire_id, shown) for shown in ids_of(entry.inputs)}
    return found


def read_state(database: sqlite3.Connection, now: pd.Timestamp) -> ShiftState:
    def by_fire(action: str, since: str = "") -> dict[str, Entry]:
        return {str(entry.fire_id): entry for entry in standing_entries(database, action, since)}

    calls, verdicts = by_fire("call_in"), read_verdicts(database)
    merged = [key for key in sorted(linked_ids(calls, verdicts)) if not key.startswith(CALL_PREFIX)]
    releases, passes = (by_fire(action, stamp(now - PASS_LASTS)) for action in ("release", "pass"))
    return ShiftState(
        verdicts=verdicts,
        last_seen={key: record for key in merged if (record := _last_seen(database, key))},
        releases=releases,
        sends=standing_entries(database, "send"),
        roster=standing_on(database, "roster"),
        statuses={unit_key(str(entry.unit)): entry for entry in standing_entries(database, "set_status")},
        now=now,
        drawdowns={str(e.area): e.change["engines"] for e in standing_entries(database, "set_drawdown")},
        levels={str(entry.area): entry for entry in standing_entries(database, "set_level")},
        size_ups=by_fire("size_up", stamp(now - SIZE_UP_LASTS)),
        # A pass that was made beside a dozer ends when the fire loses a unit.
        passes={key: entry for key, entry in passes.items() if entry.id >= releases.get(key, entry).id},
        sizes=by_fire("correct_size", stamp(now - CORRECTION_LASTS)),
        positions=by_fire("correct_position", stamp(now - CORRECTION_LASTS)),
        inputs=by_fire("correct_inputs", stamp(now - CORRECTION_LASTS)),
        calls=calls,
        slot_counts={
            str(entry.area): entry.change["slots"] for entry in standing_entries(database, "set_slots")
        },
    )


def read_verdicts(database: sqlite3.Connection) -> list[Verdict]:
    """The desks' joins and partings, newest first, then the merges that the rules made."""
    rows = database.execute(
        """SELECT action, fire_id, change FROM entries
        WHERE id IN (SELECT entry FROM standing WHERE action IN ('join', 'part', 'merge'))
        ORDER BY action = 'merge', id DESC"""
    )
    return [
        Verdict(fire_id, decode(change)["other_id"], action != "part") for action, fire_id, change in rows
    ]


def _last_seen(database: sqlite3.Connection, fire_id: str) -> dict[str, Any] | None:
    """A record as the feed last showed it, or else as it was when it was merged."""
    sighted = database.execute(
        """SELECT fire FROM sightings WHERE id > (SELECT max(id) FROM sightings) - ?
        AND fire_id = ? AND event = 'seen' ORDER BY id DESC LIMIT 1""",
        (_SIGHTINGS_SEARCHED, fire_id),
    ).fetchone()
    merged = """SELECT inputs FROM entries WHERE fire_id = ?
        AND id IN (SELECT entry FROM standing WHERE action IN ('join', 'merge')) ORDER BY id DESC LIMIT 1"""
    found = sighted or database.execute(merged, (fire_id,)).fetchone()
    return decode(found[0]) if found else None


def check_input(name: str, value: Any) -> None:
    """Refuse what a desk may not enter, an outcome above all."""
    choices = {"cause": CAUSES, "owner": OWNERS}
    bounds = {"percent_contained": (0, 100)} | {key: known.bounds for key, known in OPTIONAL_COLUMNS.items()}
    if name not in choices and name not in bounds:
        raise UserError(f"'{name}' cannot be entered at a desk.")
    if pd.isna(value):
        return
    if name in choices and value not in choices[name]:
        raise UserError(f"{name} must be one of: {', '.join(choices[name])}.")
    if (span := bounds.get(name)) and not (isinstance(value, Real) and span[0] <= float(value) <= span[1]):
        raise UserError(f"{name} must be a number from {span[0]:g} to {span[1]:g}.")
