"""The threat model's reliability at each horizon, from its card."""

import pandas as pd
import streamlit as st

from core.zones.model import HORIZONS, load_threat_model

from ..shell.chart import Spec
from ..shell.provenance import Source
from ..shell.table import Worded, show_sortable
from .download import Basis, offer_download
from .reliability_charts import against_diagonal

_CAUTION = (
    "These are the chances from perimeters alone, for all mapped fires, most of which stop. At the first "
    "perimeter of a fire that goes on, they are too low."
)
_MAPPINGS = {"agency": "Aircraft and agency perimeters", "satellite": "Satellite (large fires only)"}
_TESTS = {
    "grouped": "Other fires, all sources",
    "without_firis": "FIRIS aircraft, never trained on",
    "without_wfigs": "WFIGS agencies, never trained on",
    "without_feds": "FEDS satellite, never trained on",
}
_SKILL = "{value:+.2f} ({low:+.2f} to {high:+.2f})"
_HEAT = {
    "running": "Running",
    "running_again": "Running, and mapped again",
    "quiet": "Quiet",
    "quiet_again": "Quiet, and mapped again",
}


def show_threat_reliability() -> None:
    validation = load_threat_model().card["validation"]
    bands = pd.DataFrame(validation["reliability"]).drop(columns=["distance", "without_heat"])
    st.subheader("From a perimeter, by horizon", anchor=False)
    st.markdown(
        "Of the zones given a chance, how many did the fire come within 3 mi of? Each fire was scored by a "
        "model that never saw it. On the diagonal, the chance was right; below it, too high. Bars are 95% "
        f"intervals. {_CAUTION}"
    )
    for column, hours in zip(st.columns(len(HORIZONS)), HORIZONS, strict=True):
        column.vega_lite_chart(_chart(bands, hours), width="stretch")
    st.caption(
        "Brier skill is the share of the squared error of distance alone that the model removes. All columns "
        "but the last count only fires that were mapped again."
    )
    columns = {
        "": "Brier skill",
        "_single": "With one perimeter",
        "_several": "With several",
        "_with_stopped": "With the fires that stopped",
    }
    skills = {
        title: _worded([validation["skill"][test + suffix] for test in _TESTS], "value", _SKILL)
        for suffix, title in columns.items()
    }
    show_sortable({"Tested on": _TESTS.values(), **skills})
    st.caption(
        "Mapped fires of one summer, by what satellite heat showed: the mean chance, and what followed."
    )
    groups = [validation["calibration"][name] for name in _HEAT]
    show_sortable(
        {
            "Heat showed": _HEAT.values(),
            "Fires": _worded(groups, "fires", "{fires:,}"),
            "Given without heat": _worded(groups, "without_heat", "{without_heat:.1%}"),
            "Given with heat": _worded(groups, "stated", "{stated:.1%}"),
            "Share reached": _worded(groups, "observed", "{observed:.1%} ({low:.1%} to {high:.1%})"),
        }
    )
    tested = Source(
        "Track record", "the shipped threat model's card; each fire scored by a model that never saw it"
    )
    offer_download(Basis((tested,), (_CAUTION,)), bands, "threat-reliability", "Download the chart's points")


def _worded(rows: list[dict[str, float]], sorted_by: str, words: str) -> Worded:
    return Worded([row[sorted_by] for row in rows], map(words.format_map, rows))


def _chart(bands: pd.DataFrame, hours: int) -> Spec:
    rows = pd.concat(bands[(bands["mapping"] == kind) & (bands["horizon"] == hours)] for kind in _MAPPINGS)
    points = rows[["observed", "low", "high"]].assign(
        forecast=rows["stated"],
        name=rows["mapping"].map(_MAPPINGS),
        note=[
            f"Given {row.stated:.1%}, came {row.observed:.1%} ({row.fires:,} fires)"
            for row in rows.itertuples()
        ],
    )
    axis = {"values": [0, 0.2, 0.4, 0.6, 0.8], "format": ".0%"}
    chart = against_diagonal(points, (0, 0.8), {"domain": [0, 0.8]}, axis, "Share reached", 380)
    return chart | {"title": f"By {hours} hours", "config": {"legend": {"direction": "vertical"}}}
