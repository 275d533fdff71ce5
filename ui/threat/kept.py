"""Keeping an agency's zones for every desk."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from core.errors import UserError
from core.shift.book import Desk
from core.shift.zone_keeping import keep_for_every_desk, remove_for_every_desk
from core.zones.kept import kept_revision, kept_zones

from ..shell import text
from ..shell.deciding import deciding, is_named
from ..shell.frame import plain_errors


def show_kept_zones(own: pd.DataFrame | None, on_kept: Callable[[], object]) -> None:
    """`own` are the zones that this desk has loaded, if any."""
    try:
        if kept := kept_zones():
            zones, when = text.count(len(kept.zones), "zone"), text.local_time(kept.kept_at, "UTC")
            st.caption(
                text.plain(f"Every desk uses {kept.source} ({zones}), kept by {kept.kept_by}, {when}.")
            )
    except UserError as error:
        st.warning(text.plain(error))
    is_kept = bool(kept_revision())
    if own is None and not is_kept:
        st.caption("Load your agency's zones, and you can keep them for every desk.")
        return
    with plain_errors():
        if own is not None:
            st.caption("Statuses in the file are not kept, since they would go stale. The live ones show.")
            label = "Replace them with mine, for every desk" if is_kept else "Keep these zones for every desk"
            if st.button(label, type="primary"):
                keep_for_every_desk(_desk(), own)
                on_kept()
                st.rerun()
        if is_kept:
            is_sure = st.checkbox(
                "Every desk is to stop using the kept zones", key=f"unkeep_{kept_revision()}"
            )
            if is_sure and st.button("Remove the kept zones"):
                remove_for_every_desk(_desk())
                st.rerun()


def _desk() -> Desk:
    desk = deciding(Desk("", "all"))
    if not is_named():
        raise UserError("Nothing was changed. Give your name or desk under Settings first.")
    return desk
