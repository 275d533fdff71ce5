"""A book of decisions that desks share. A method that writes returns once its entry is on the disk."""

import re
import sqlite3
import uuid
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from ..decisions.dispatch.flags import REPORTED, SIZE_UP_LASTS, Flag, Level, Spread
from ..errors import UserError
from ..identity.fires import Verdict
from ..identity.merging import ids_of, records_of
from ..settings import home
from .conflicts import (
    ConflictError,
    engines,
    last_word_on,
    refuse_if_committed,
    refuse_if_more,
    refuse_if_overdrawn,
    slots_in,
)
from .entries import Entry, make_stand, select, standing_on
from .fleet import MAX_SLOTS, FleetLedger, free_subject, known_ids
from .ledger import Action, Desk, Fire, about_fire, new_entry, time_now
from .state import CALL_PREFIX, check_input, read_verdicts
from .store import reading, writing
from .undoing import NEVER_UNDONE, last_action, merges_after, slots_without, whole_action

AUTOMATIC = "Second Engine"  # the operator of a merge that the rules made
MAX_ACRES = 5_000_000


class Book(FleetLedger):
    """Each book is a file of its own, so practice cannot reach the real one."""

    def verdicts(self) -> list[Verdict]:
        with reading(self.path) as database:
            return read_verdicts(database)

    def clock(self) -> Entry | None:
        """The last `set_clock`, whose `change` holds `time`, `speed` and `until`."""
        with reading(self.path) as database:
            return standing_on(database, "clock")

    def clock_span(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        """Where a practice clock was first set, and where it stops."""
        with reading(self.path) as database:
            settings = select(database, "action = 'set_clock' ORDER BY id")
        return pd.Timestamp(settings[0].change["time"]), pd.Timestamp(settings[-1].change.get("until"))

    def last_undoable(self, desk: Desk) -> list[Entry]:
        """The entries of this desk's newest action that still stands, if any."""
        with reading(self.path) as database:
            return last_action(database, desk.mark)

    def pass_on(self, desk: Desk, fire: Fire, reason: str = "", is_override: bool = False) -> Entry:
        """Leave a fire to its initial attack, and any dozer or the like. It can still be sent an engine."""
        with self._writing() as action:
            held = engines(action.database, known_ids(action.database, fire))
            refuse_if_more([sent for sent in held if sent.is_engine], 0)
            return self._add(action, desk, "pass", free_subject(fire, held), fire, reason, is_override)

    def join(self, desk: Desk, fire: Fire, other: Fire, reason: str = "") -> Entry:
        """Say that two fires are one. It keeps the engines and corrections of both."""
        if str(other["fire_id"]) in ids_of(fire):
            raise ConflictError("Not saved: those are already one fire.")
        if str(fire["fire_id"]).startswith(CALL_PREFIX):  # the entry keeps the row that could leave the feed
            fire, other = other, fire
        with self._writing() as action:
            return self._judge(action, desk, "join", fire, other, reason)

    def part(self, desk: Desk, fire: Fire, other: Fire, reason: str = "") -> Entry:
        """Say that `other`, a record of this fire or a fire like it, is a fire of its own.

        Each engine and correction stays with the id that it was made under.
        """
        rest = [record for record in records_of(fire)[1:] if record["fire_id"] != other["fire_id"]]
        with self._writing() as action:
            entry = self._judge(action, desk, "part", fire, other, reason)
            for record in rest:
                self._judge(action, desk, "part", record, other, reason)
        return entry

    def keep_merge(self, fire: Fire, other: Fire) -> None:
        """Log a sure match, so that it outlasts a new name, a new position or a record that leaves."""
        with self._writing() as action:
            if standing_on(action.database, _pair(fire, other)) is None:
                self._judge(action, Desk(AUTOMATIC, "all"), "merge", fire, other)

    def _judge(
        self,
        action: Action,
        desk: Desk,
        verdict: str,
        fire: Fire,
        other: Fire,
        reason: str = "",
    ) -> Entry:
        named = about_fire(other)
        change = {"other_id": named["fire_id"], "other_name": named["name"]}
        return self._add(action, desk, verdict, _pair(fire, other), fire, reason, False, change)

    def correct_size(self, desk: Desk, fire: Fire, acres: float, reason: str = "") -> Entry:
        if not 0 < acres <= MAX_ACRES:
            raise UserError(f"A size must be above 0 and at most {MAX_ACRES:,} acres.")
        with self._writing() as action:
            return self._add(action, desk, "correct_size", "size", fire, reason, change={"acres": acres})

    def size_up(
        self,
        desk: Desk,
        fire: Fire,
        spread: Spread | None = None,
        reported: Collection[Flag] = (),
        reason: str = "",
        seen: int | None = None,
    ) -> Entry:
        """What a crew reports, in place of the fire's last size-up. `reason` says from whom.

        `seen` is the id of the size-up that the desk was shown, or 0 for none. If another has come since, it
        is refused, so that one desk's "slow spread" cannot wipe out another's "structures threatened" unread.
        """
        if not {*reported} <= {*REPORTED} or spread not in (None, *Spread):
            raise UserError(f"A size-up takes a spread of {', '.join(Spread)}, and {', '.join(REPORTED)}.")
        change = {"spread": spread, "reported": [flag for flag in REPORTED if flag in reported]}
        with self._writing() as action:
            since = time_now(action.database) - SIZE_UP_LASTS
            for key in known_ids(action.database, fire) if seen is not None else ():
                last = standing_on(action.database, f"size_up:{key}")
                if last and last.id > (seen or 0) and last.at > since and last.desk != desk.mark:
                    raise ConflictError(
                        f"Not saved: {last.operator} has just entered a size-up of this fire. Read it above, "
                        "and save again to replace it."
                    )
            return self._add(action, desk, "size_up", "size_up", fire, reason, change=change)

    def set_level(self, desk: Desk, level: Level) -> Entry:
        """Set the area's dispatch level for every desk. It stands until it is set again."""
        if level not in [*Level]:
            raise UserError(f"A dispatch level must be one of: {', '.join(Level)}.")
        with self._writing() as action:
            return self._add(action, desk, "set_level", f"level:{desk.area}", change={"level": level})

    def correct_position(
        self, desk: Desk, fire: Fire, latitude: float, longitude: float, reason: str = ""
    ) -> Entry:
        from ..places.counties import locate

        if not (abs(latitude) <= 90 and abs(longitude) <= 180):
            raise UserError("Latitude runs from -90 to 90 and longitude from -180 to 180.")
        place = locate(pd.Series([latitude]), pd.Series([longitude])).iloc[0]
        change = {"latitude": latitude, "longitude": longitude, **place[["state", "county"]]}
        with self._writing() as action:
            return self._add(action, desk, "correct_position", "position", fire, reason, change=change)

    def correct_inputs(self, desk: Desk, fire: Fire, values: Mapping[str, Any], reason: str = "") -> Entry:
        """Add to what the desks have entered for a fire: cause, owner, containment, weather or size-up.

        A value of None takes an earlier one away.
        """
        for name, value in values.items():
            check_input(name, value)
        with self._writing() as action:
            before = standing_on(action.database, f"inputs:{fire['fire_id']}")
            change = {**(before.change if before else {}), **values}
            return self._add(action, desk, "correct_inputs", "inputs", fire, reason, change=change)

    def call_in(self, desk: Desk, fire: Fire) -> Entry:
        """Add a fire that no feed shows, under a new `fire_id`. It stays until `close_call`."""
        identity = {
            "fire_id": f"{CALL_PREFIX}{uuid.uuid4().hex[:10]}",
            "is_exercise": self.kind == "exercise",
        }
        with self._writing() as action:
            return self._add(action, desk, "call_in", "call", {**fire, **identity, "source": "Called in"})

    def close_call(self, desk: Desk, fire: Fire, reason: str = "") -> Entry:
        """Take a called-in fire off the board: it is out, or the feed now has it."""
        with self._writing() as action:
            _refuse_if_committed(action.database, fire)
            calls = [key for key in ids_of(fire) if key.startswith(CALL_PREFIX)] or [fire["fire_id"]]
            entry = self._add(action, desk, "close_call", "call", {**fire, "fire_id": calls[0]}, reason)
            for key in calls[1:]:
                again = {**fire, "fire_id": key}
                self._add(action, desk, "close_call", "call", again, reason)
        return entry

    def set_drawdown(self, desk: Desk, engines: int) -> Entry:
        """Set how many engines the area means to keep free. With 0 it is never warned."""
        if not 0 <= engines <= MAX_SLOTS:
            raise UserError(f"A drawdown level must be between 0 and {MAX_SLOTS:,} engines.")
        with self._writing() as action:
            return self._add(
                action, desk, "set_drawdown", f"drawdown:{desk.area}", change={"engines": int(engines)}
            )

    def set_zones(self, desk: Desk, source: str | None, zones: int, replaced: str | None) -> Entry:
        """Note that the agency's kept zones are now those of `source`, or none. The log holds no outline."""
        with self._writing() as action:
            change = {"source": source, "zones": zones, "replaced": replaced}
            return self._add(action, desk, "set_zones", "zones", change=change, area="all")

    def set_clock(
        self,
        desk: Desk,
        time: pd.Timestamp | None = None,
        speed: float = 0,
        until: pd.Timestamp | None = None,
    ) -> Entry:
        """Move a practice clock on to `time`, and run it at `speed` times real time, no further than `until`.

        It never goes back, since by then the desk knows what comes next. Without `until`, the last one holds.
        """
        if self.kind == "real":
            raise UserError("The real log keeps real time.")
        with self._writing() as action:
            times = [] if time is None else [time]
            if before := standing_on(action.database, "clock"):
                times.append(time_now(action.database))
                until = until or pd.Timestamp(before.change.get("until"))
            change = {
                "time": max(times, default=time_now(action.database)),
                "speed": max(speed, 0),
                "until": until,
            }
            return self._add(action, desk, "set_clock", "clock", change=change)

    def undo(self, desk: Desk, entry_id: int) -> Entry:
        """Take back the whole action that an entry belongs to, by adding entries that say so."""
        with self._writing() as action:
            database = action.database
            targets = whole_action(database, entry_id)
            if not targets or targets[0].action in NEVER_UNDONE:
                raise UserError("That entry cannot be undone.")
            for target in targets:
                status = standing_on(database, target.subject) if target.action == "set_status" else None
                if status and status.id > target.id:
                    raise ConflictError(f"Not undone: {last_word_on(database, status)}")
            undos = [
                self._take_back(action, desk, each) for each in targets + merges_after(database, targets)
            ]
            if targets[0].desk not in (None, desk.mark):
                raise ConflictError(f"Not undone: {targets[0].operator} decided that, at another desk.")
            freed = {target.area for target in targets if target.action == "send" and not target.unit}
            for target in targets:
                if target.action == "release" and not target.unit and target.area not in freed:
                    refuse_if_overdrawn(database, str(target.area), target.replaces)
        return undos[0]

    def _take_back(self, action: Action, desk: Desk, target: Entry) -> Entry:
        database = action.database
        standing = standing_on(database, target.subject)
        stands = standing is not None and standing.id == target.id
        if not stands and not target.is_added_slot:
            raise ConflictError("Not undone: that decision has already been changed or undone.")
        if target.action == "call_in":
            refuse_if_committed(database, [str(target.fire_id)])
        if target.action == "release":
            refuse_if_committed(database, known_ids(database, target.inputs), since=target.id)
        about = {name: getattr(target, name) for name in ("subject", "area", "fire_id", "name", "unit")}
        undo = action.insert(new_entry(database, desk, "undo") | about | {"undoes": target.id})
        if stands:
            make_stand(database, target.subject, target.replaces)
        elif (slots := slots_without(database, target)) != slots_in(database, desk.area):
            self._set_slots(action, desk, slots)
        return undo


def real_book() -> Book:
    return Book(home() / "log" / "real.sqlite")


def practice_book(kind: str, label: str, afresh: bool = False) -> Book:
    """The current run of an `exercise` or a `replay`. `afresh` starts another, and keeps the earlier ones."""
    if kind not in ("exercise", "replay"):
        raise ValueError(f"No such kind of practice: {kind}")
    prefix = f"{kind}-{re.sub(r'[^a-z0-9]+', '-', label.lower())[:80]}-run"
    runs = [book.name.removeprefix(prefix) for book in list_books() if book.name.startswith(prefix)]
    latest = max((int(run) for run in runs if run.isdigit()), default=0)
    book = Book(home() / "log" / f"{prefix}{latest + 1 if afresh else max(latest, 1)}.sqlite")
    if afresh:
        with writing(book.path):  # so that other desks find the new run
            pass
    return book


def list_books() -> list[Book]:
    """The real book, then practice, the last written first."""
    practice = [path for kind in ("exercise", "replay") for path in (home() / "log").glob(f"{kind}-*.sqlite")]
    return [real_book(), *map(Book, sorted(practice, key=lambda path: -path.stat().st_mtime))]


def _pair(fire: Fire, other: Fire) -> str:
    return "same:" + "|".join(sorted([str(fire["fire_id"]), str(other["fire_id"])]))


def _refuse_if_committed(database: sqlite3.Connection, fire: Fire) -> None:
    refuse_if_committed(database, known_ids(database, fire))
