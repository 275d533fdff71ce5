"""How many engines do we need?"""

import streamlit as st

from ui.analyst import budget
from ui.analyst.budget import BudgetKind
from ui.analyst.track_record import choose_track_record, show_basis
from ui.shell.frame import page

with page("Budget"):
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        kind = budget.choose_kind()
    if kind == BudgetKind.REPLAY:
        with controls:
            months = budget.choose_months()
        budget.show_season_budget(months)
    else:
        source = choose_track_record(controls)
        if kind == BudgetKind.PERIOD:
            budget.show_period_budget(source)
        elif kind == BudgetKind.DAILY:
            budget.show_daily_budget(source)
        else:
            busy_hours, ratio = budget.choose_simulation(source)
            budget.show_arrival_budget(source, busy_hours, ratio)
        show_basis(source)
    st.caption(
        "Every fire gets its initial attack. An escalation is reinforced when it gets one more engine, for "
        "extended attack, which is no promise that it is stopped. The ceiling is the most that any ranking "
        "could reinforce. Precision is the share of dispatches that go to an escalation. Climatology ranks "
        "by place and month alone."
    )
