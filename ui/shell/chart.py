"""Charts as Vega-Lite specifications, which Streamlit draws with no Python library of its own."""

import json
from typing import Any

import pandas as pd

Spec = dict[str, Any]


def rows_of(table: pd.DataFrame) -> Spec:
    """A layer's `data`."""
    return {"values": json.loads(table.to_json(orient="records"))}


def layered(layers: list[Spec], height: int, **shared: Any) -> Spec:
    """For `st.vega_lite_chart`. `height` includes the axes and the legend."""
    return {"layer": layers, "height": height, "autosize": {"type": "fit", "contains": "padding"}, **shared}
