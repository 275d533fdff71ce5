"""What an undo takes back: one whole action, which is an entry and those saved as a part of it."""

import sqlite3

from .conflicts import slots_in
from .entries import Entry, mark_pattern, select
from .state import DEFAULT_SLOTS

NEVER_UNDONE = ("undo", "set_clock", "set_zones", "merge")
_SETTINGS = ("set_slots", "set_drawdown", "set_level", "set_roster")  # not offered as a desk's last decision
_ENTRIES_SEARCHED = 1000
_STANDS = "EXISTS (SELECT 1 FROM standing WHERE standing.subject = {0}.subject AND entry = {0}.id)"


def whole_action(database: sqlite3.Connection, entry_id: int) -> list[Entry]:
    first = "(SELECT coalesce(part_of, id) FROM entries WHERE id = ?1)"
    return select(database, f"id = {first} OR part_of = {first} ORDER BY id", entry_id)


def last_action(database: sqlite3.Connection, mark: str) -> list[Entry]:
    """The newest of a desk's recent actions that still stands whole. Empty if there is none."""
    found = select(
        database,
        f"""id > (SELECT max(id) - {_ENTRIES_SEARCHED} FROM entries) AND part_of IS NULL
        AND action NOT IN {(*NEVER_UNDONE, *_SETTINGS)} AND {_STANDS.format("entries")} AND instr(inputs, ?)
        AND NOT EXISTS (SELECT 1 FROM entries AS part WHERE part.part_of = entries.id
            AND part.action != 'set_slots' AND NOT {_STANDS.format("part")})
        ORDER BY id DESC LIMIT 1""",
        mark_pattern(mark),
    )
    return whole_action(database, found[0].id) if found else []


def merges_after(database: sqlite3.Connection, action: list[Entry]) -> list[Entry]:
    """The rules' merges that may rest on a position which this action gave. Sound ones are made again."""
    placed = {entry.fire_id for entry in action if entry.action in ("call_in", "correct_position")}
    merges = select(database, f"id > ? AND action = 'merge' AND {_STANDS.format('entries')}", action[0].id)
    return [merge for merge in merges if placed & {merge.fire_id, merge.change["other_id"]}]


def slots_without(database: sqlite3.Connection, added: Entry) -> int:
    """The area's slots less those that a send added, unless a desk has counted them again since."""
    now = slots_in(database, str(added.area))
    if select(
        database,
        "id > ? AND subject = ? AND action = 'set_slots' AND part_of IS NULL",
        added.id,
        added.subject,
    ):
        return now
    before = next(
        (entry.change["slots"] for entry in select(database, "id = ?", added.replaces)), DEFAULT_SLOTS
    )
    return max(now - (added.change["slots"] - before), 0)
