"""The decisions that move units and engines, each checked against the log inside its own transaction."""

import sqlite3
from collections.abc import Mapping
from itertools import count
from typing import Any

import pandas as pd

from ..errors import UserError
from ..identity.fires import linked_ids
from ..identity.merging import ids_of
from ..sources.roster import COMMITTED, RETURNING, STATUSES, checked_roster, unit_key
from .conflicts import (
    ConflictError,
    commitment,
    counted_sends,
    engines,
    last_word_on,
    refuse_if_more,
    refuse_if_overdrawn,
    refuse_if_taken,
    slots_in,
    unit_named,
)
from .entries import Entry, select, standing_on
from .ledger import MAX_TEXT, Action, Desk, Fire, Ledger, time_now
from .rosters import Listed, as_listed, listed_units, units_of, with_area_replaced, with_others_edits
from .state import read_state, read_verdicts
from .store import stamp
from .units import Position, next_status, position_of, status_of, trip_out

MAX_SLOTS = 10_000
MAX_ETA_MINUTES = 30 * 24 * 60


class FleetLedger(Ledger):
    def send(
        self,
        desk: Desk,
        fire: Fire,
        reason: str = "",
        is_override: bool = False,
        instead_of: str | None = None,
        may_add_slot: bool = False,
        *,
        unit: str | None = None,
        eta_minutes: float | None = None,
        holding: int = 0,
    ) -> Entry:
        """Commit a `unit`, or with none an engine of the area's plain count, to a fire.

        `holding` is how many the desk saw on that fire, so that two desks do not both answer one need.
        `instead_of` swaps: it takes that `unit`, or else an engine, off the fire with that id.
        """
        eta_minutes = None if eta_minutes is None or pd.isna(eta_minutes) else float(eta_minutes)
        if eta_minutes is not None and not 0 <= eta_minutes <= MAX_ETA_MINUTES:
            raise UserError("A travel time must be between 0 minutes and 30 days.")
        with self._writing() as action:
            database = action.database
            swapped = None if instead_of is None else _to_swap(database, desk.area, instead_of, unit)
            unit = unit or (swapped.unit if swapped else None)
            listed, before = unit_named(database, unit) if unit else ({}, None)
            if not (swapped and before and before.change.get("send_id") == swapped.id):
                refuse_if_taken(database, before)
            held = engines(database, known_ids(database, fire))
            if not unit or any(other.desk != desk.mark for other in held[holding:]):
                refuse_if_more(held, holding)
            subject = free_subject(fire, held)
            change = {"kind": listed.get("kind"), "eta_minutes": eta_minutes}
            entry = self._add(
                action, desk, "send", subject, fire, reason, is_override, change, unit=listed.get("unit")
            )
            if swapped:
                status = None if swapped.unit == entry.unit else RETURNING
                self._release(action, desk, swapped, f"Swapped to {entry.name}", status=status)
            if unit:
                trip = trip_out(listed, before, entry, eta_minutes, _moved_to(database, before))
                self._add_status(action, desk, listed, trip, entry)
                return entry
            needed = len(counted_sends(database, desk.area))
            if may_add_slot and needed > slots_in(database, desk.area):
                self._set_slots(action, desk, needed)
            if not swapped or swapped.area != desk.area:
                refuse_if_overdrawn(database, desk.area, entry.id)
        return entry

    def release(
        self, desk: Desk, fire: Fire, reason: str = "", sent_to: str | None = None, send_id: int | None = None
    ) -> Entry:
        """Take one unit off a fire, in whichever area. A named one is then returning.

        Of several, it is that of `send_id`, or else the last `sent_to` this id of the fire, or the last.
        """
        with self._writing() as action:
            ids = [sent_to] if sent_to else known_ids(action.database, fire)
            sent = commitment(action.database, ids, None if send_id is None else int(send_id))
            return self._release(action, desk, sent, reason, {**fire, "fire_id": sent.fire_id})

    def set_status(
        self, desk: Desk, unit: str, status: str, reason: str = "", seen: int | None = None
    ) -> Entry:
        """Any status but en route and on scene also releases the unit from its fire.

        `seen` is the `status_id` that the desk was shown. If another desk has set one since, it is refused.
        """
        if status not in STATUSES:
            raise UserError(f"A status must be one of: {', '.join(STATUSES)}.")
        with self._writing() as action:
            database = action.database
            listed, before = unit_named(database, unit)
            if before and seen not in (None, before.id) and before.desk != desk.mark:
                raise ConflictError(f"Not saved: {last_word_on(database, before)}")
            if status == status_of(before):
                raise ConflictError(f"{listed['unit']} is already {STATUSES[status].lower()}.")
            sent = select(database, "id = ?", before.change.get("send_id")) if before else []
            if sent and status not in COMMITTED:
                return self._release(action, desk, sent[0], reason, status=status)
            if not sent and status in COMMITTED:
                raise UserError(f"Not saved: {listed['unit']} has no fire. Send it to one first.")
            return self._set_status(action, desk, unit, status, reason)

    def save_roster(
        self, desk: Desk, roster: pd.DataFrame, based_on: int | None = None, sets_statuses: bool = False
    ) -> Entry:
        """Make these the area's units. One that is out on a fire stays, with its status, whatever is given.

        `based_on` is the id of the roster that the desk edited, or 0 for none: what other desks have changed
        since is kept, and if they changed the same unit, nothing is saved. A `status` is where a new unit
        starts; with `sets_statuses`, it is set for the others too.
        """
        roster = checked_roster(roster)
        given = as_listed(roster)
        with self._writing() as action:
            database = action.database
            state = read_state(database, time_now(database))
            if based_on is not None and state.roster:
                edited = listed_units(next(iter(select(database, "id = ?", based_on)), None))
                ours = units_of(listed_units(state.roster), desk.area)
                given, clashes = with_others_edits(given, units_of(edited, desk.area), ours)
                if clashes:
                    raise ConflictError(
                        f"Not saved: {state.roster.operator} changed {', '.join(clashes[:6])} while you were "
                        "editing. Cancel, and start from the roster as it now stands."
                    )
            out = {unit_key(send.unit) for send in state.sends if send.unit}
            units = with_area_replaced(state.listed, desk.area, given, out, stamp(state.now))
            entry = self._add(action, desk, "set_roster", "roster", change={"units": [*units.values()]})
            for name, status in roster[["unit", "status"]].dropna().itertuples(index=False):
                before = state.statuses.get(key := unit_key(name))
                is_set = key in units and key not in out and (sets_statuses or key not in state.listed)
                if is_set and status != status_of(before):
                    change = next_status(units[key], before, status, state.now)
                    self._add_status(action, desk, units[key], change)
        return entry

    def copy_roster(self, desk: Desk, source: Ledger) -> None:
        """Take another book's units, for every area, with none of their statuses."""
        if listed := source.state().listed:
            with self._writing() as action:
                now = stamp(time_now(action.database))
                units = [unit | {"listed_at": now} for unit in listed.values()]
                self._add(action, desk, "set_roster", "roster", change={"units": units})

    def set_slots(self, desk: Desk, slots: int) -> Entry:
        """Set the area's plain count for every desk. Fewer than are committed recalls no engine."""
        with self._writing() as action:
            return self._set_slots(action, desk, slots)

    def _release(
        self,
        action: Action,
        desk: Desk,
        sent: Entry,
        reason: str,
        fire: Fire | None = None,
        status: str | None = RETURNING,
    ) -> Entry:
        seen = {"fire_id": sent.fire_id, "name": sent.name} if fire is None else fire
        entry = self._add(
            action, desk, "release", sent.subject, seen, reason[:MAX_TEXT], area=sent.area, unit=sent.unit
        )
        if sent.unit and status:
            self._set_status(action, desk, sent.unit, status, at=position_of(seen))
        return entry

    def _set_status(
        self, action: Action, desk: Desk, name: str, status: str, reason: str = "", at: Position = None
    ) -> Entry:
        database = action.database
        unit, before = unit_named(database, name)
        change = next_status(unit, before, status, time_now(database), at or _moved_to(database, before))
        return self._add_status(action, desk, unit, change, before if change["is_away"] else None, reason)

    def _add_status(
        self,
        action: Action,
        desk: Desk,
        unit: Listed,
        change: Mapping[str, Any],
        about: Entry | None = None,
        reason: str = "",
    ) -> Entry:
        """`about` is an entry on the fire that the unit is bound for, at or leaving."""
        fire = {"fire_id": about.fire_id, "name": about.name} if about and about.fire_id else None
        subject = f"unit:{unit_key(unit['unit'])}"
        return self._add(action, desk, "set_status", subject, fire, reason, change=change, unit=unit["unit"])

    def _set_slots(self, action: Action, desk: Desk, slots: int) -> Entry:
        if not 0 <= slots <= MAX_SLOTS:
            raise UserError(f"The number of engines must be between 0 and {MAX_SLOTS:,}.")
        return self._add(action, desk, "set_slots", f"slots:{desk.area}", change={"slots": int(slots)})


def known_ids(database: sqlite3.Connection, fire: Fire) -> set[str]:
    """Those that the desk saw, and any that the fire has gained since."""
    return linked_ids(ids_of(fire), read_verdicts(database))


def free_subject(fire: Fire, held: list[Entry]) -> str:
    """The first that none of its units has. A pass takes it too, so the next send replaces that."""
    subjects = (f"engine{number if number > 1 else ''}:{fire['fire_id']}" for number in count(1))
    return next(subject for subject in subjects if all(subject != sent.subject for sent in held))


def _to_swap(database: sqlite3.Connection, area: str, fire_id: str, unit: str | None) -> Entry:
    """That unit and no other. With none named, the last engine sent, and the area's own before another's."""
    held = engines(database, linked_ids([fire_id], read_verdicts(database)))
    fit = [sent for sent in held if (unit_key(sent.unit or "") == unit_key(unit) if unit else sent.is_engine)]
    if not fit:
        name = (held[-1] if held else commitment(database, [fire_id])).name
        raise ConflictError(f"Not saved: {unit or 'that engine'} is no longer on {name}.")
    return max(fit, key=lambda sent: (sent.area == area, sent.fire_id == fire_id, sent.id))


def _moved_to(database: sqlite3.Connection, status: Entry | None) -> Position:
    """Where a desk has since put a unit's fire."""
    moved = standing_on(database, f"position:{status.fire_id}") if status else None
    return position_of(moved.change) if moved else None
