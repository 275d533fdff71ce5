"""The Shift page's log, and the agency's record of fires."""

from typing import Any

import pandas as pd
import streamlit as st

from core.shift.book import Book, real_book
from core.shift.outcomes import MERGED, track_record, training_set
from core.shift.responses import by_unit, responses
from core.shift.running_record import current_endings
from core.shift.sightings import last_look
from core.shift.table import entries_since, log_table
from core.sources.roster import KINDS
from core.watch.board import Board

from ..shell import text
from ..shell.download import offer_table
from ..shell.provenance import Provenance, Source
from ..shell.table import Worded, percents, show_sortable
from .words import action_words, area_words

_MOST_ENTRIES = 500


def show_log(board: Board, buttons: Any) -> None:
    book = board.book
    newest, revision = entries_since(book, most=_MOST_ENTRIES), book.revision()
    moves = {entry.id for entry in newest if entry.action == "send"}  # whose part says only "en route"
    moves = {entry.id for entry in newest if entry.action == "set_status" and entry.part_of in moves}
    entries = [e for e in reversed(newest) if e.action != "set_clock" and not {e.id, e.undoes} & moves]
    practice = "" if book.kind == "real" else f"{book.kind.upper()}: "
    st.subheader(f"{practice}Decisions, newest first", anchor=False)
    if not entries:
        st.info("Nothing has been decided yet. Each send, status, pass and correction will show here.")
        return
    undone = {entry.undoes for entry in entries}
    rows = [
        {
            "Time": text.local_time(entry.at, board.zone),
            "Fire": entry.name or "",
            "Decision": action_words(entry)
            + " (override)" * entry.is_override
            + " (undone)" * (entry.id in undone),
            "Operator": entry.operator,
            "Chance then": entry.probability if entry.inputs.get("acres") else None,
            "Advice then": entry.advice or "",
            "Reason": entry.reason or "",
            "Area": area_words(entry),
            "Entry": entry.id,
        }
        for entry in entries
    ]
    table = pd.DataFrame(rows)
    show_sortable(
        {**table, "Chance then": percents(table["Chance then"])}, height=min(38 + 35 * len(rows), 560)
    )
    shown = f"The newest {_MOST_ENTRIES} are shown. " * (len(newest) == _MOST_ENTRIES)
    st.caption(f"{shown}The export has every entry, with the inputs, score and model as they were then.")
    with buttons:
        log = Source("Log", f"the {book.kind} log, through entry {revision}")
        provenance = Provenance(
            (log,), flag="" if book.kind == "real" else book.kind.upper(), zone=board.zone
        )
        _offer("Export as CSV", "log", lambda: log_table(book, revision), provenance)


def show_record(buttons: Any) -> None:
    """Always the real book's: an exercise or replay adds nothing to it."""
    book = real_book()
    _show_fires(book, buttons)
    if len(sends := responses(book)):
        show_unit_totals(by_unit(sends, book.now()))
        with buttons:
            _offer("Sends", "sends", lambda: sends, Provenance((Source("Log", "the real log"),)))


def show_unit_totals(units: pd.DataFrame) -> None:
    """A table of `by_unit`, if any was sent by name."""
    if units.empty:
        return
    st.markdown("**Units sent**")
    show_sortable(
        {
            "Unit": units["unit"],
            "Kind": units["kind"].map(KINDS),
            "Sends": units["sends"],
            "Hours committed": Worded(units["hours"], map("{:.1f}".format, units["hours"])),
            "Median time to scene": _minutes(units["travel_minutes"]),
            "Estimated for those trips": _minutes(units["eta_minutes"]),
        }
    )


def _minutes(minutes: pd.Series) -> Worded:
    return Worded(minutes, ["" if pd.isna(each) else f"{each:.0f} min" for each in minutes])


def _show_fires(book: Book, buttons: Any) -> None:
    if (looked := last_look(book)) is None:
        st.subheader("No fire has been recorded yet", anchor=False)
        st.write(
            "Once the board has shown the live feed, each fire is kept as first seen, with its weather and "
            "score, and as it ended. That builds your own training set, and a track record on the "
            "Reliability page. Exercises and replays are never recorded."
        )
        return
    with st.spinner("Reading the record"):
        endings = current_endings(book)
    settled, escalated = endings["outcome"].count(), int(endings["outcome"].sum())
    recorded = int(endings["ending"].ne(MERGED).sum())
    headline = f"{text.count(recorded, 'real fire')} recorded: {settled:,} settled"
    st.subheader(f"{headline}, of which {escalated:,} reached 100 acres", anchor=False)
    counts = endings["ending"].value_counts().rename_axis("How it ended, or why it does not count")
    st.dataframe(counts.rename("Fires"), width=480)
    age = text.duration((pd.Timestamp.now("UTC") - looked) / pd.Timedelta(hours=1))
    st.caption(
        f"The live feed was last recorded {age} ago. A fire counts a week after it is first seen, and only "
        "if the server kept running for the three days after that, so that no outcome is guessed."
    )
    with buttons:
        provenance = Provenance((Source("Record", "the live feed, as this server recorded it", looked),))
        _offer("Training set", "training", lambda: training_set(endings), provenance)
        _offer("Track record", "track-record", lambda: track_record(endings), provenance)


def _offer(label: str, name: str, table: Any, provenance: Provenance) -> None:
    offer_table(label, provenance.file_name(name, provenance.shown_at, "csv"), table, provenance)
