"""The layers that give official evacuation statuses: CAL FIRE's, Cal OES's and Oregon's.

Cal OES rebuilds its layer every 5 minutes. Oregon's has 1,000 records to a page, and levels of 1 to 3.
"""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ...errors import FeedError
from ..questions import listed
from ..zones import zone_rows
from .layers import US_OPTIONS, Layer, LayerFeed
from .odd_records import Features, fields_of
from .perimeter_layers import CAL_FIRE_SERVICES

Bounds = tuple[float, float, float, float]  # west, south, east, north

CALIFORNIA = (-124.5, 32.5, -114.1, 42.0)
OREGON = (-124.6, 41.4, -116.4, 46.3)  # its layer takes in Del Norte County, California

_LEVEL_SINCE = "level_since_ms"  # ours, kept beside each feature's own fields


class StatusLayer(LayerFeed):
    """Layers with the same `ground` should agree."""

    status_field = "status"

    def __init__(self, name: str, agency: str, service: str, ground: Bounds) -> None:
        super().__init__(name, f"{agency} evacuations", service)
        self.agency, self.ground = agency, ground

    def read(self, table: pd.DataFrame) -> pd.DataFrame:
        if len(table) and not any(self.status_field in str(name).lower() for name in table.columns):
            raise FeedError("Its records have no field for the status.")
        rows = zone_rows(self.in_our_fields(table), US_OPTIONS)
        return rows[rows["official"].notna() | rows["official_unknown"].notna()]

    def doubts(self, layer: Layer) -> list[str]:
        strange = layer.rows["official_unknown"].dropna().unique().tolist()
        said = [f"Statuses that we do not understand: {listed(strange)}."] if strange else []
        return [*super().doubts(layer), *said]

    def in_our_fields(self, table: pd.DataFrame) -> pd.DataFrame:
        """`EditDate` is when the layer was last rebuilt, which would make an old order look like today's."""
        return table.drop(columns="EditDate", errors="ignore")


class OregonLayer(StatusLayer):
    status_field = "level"
    # Its other fields hold editors' phone numbers. `last_edited_date` shows that a shape may have changed.
    fields = (
        "OBJECTID,Evac_Area_Name,Fire_Evacuation_Level,Fire_Name,HazardType,County,PopulationWithin,"
        "created_date,last_edited_date"
    )

    def keep(self, before: Features, current: Features, now: datetime) -> Features:
        """The layer dates no level, and an area that goes to Level 3 may have been listed for weeks."""
        earlier = {_area(feature): feature for feature in before}

        def since(feature: dict[str, Any]) -> Any:
            fields, last = fields_of(feature), earlier.get(_area(feature), feature)
            if fields_of(last).get("Fire_Evacuation_Level") == fields.get("Fire_Evacuation_Level"):
                return last.get(_LEVEL_SINCE)
            return fields.get("last_edited_date") or int(now.timestamp() * 1000)

        return [feature | {_LEVEL_SINCE: since(feature)} for feature in current]

    def shown(self, kept: Features) -> Features:
        """Dated by its last change of level, where we saw one."""
        return [
            feature | {"properties": fields_of(feature) | {"created_date": since}}
            if (since := feature.get(_LEVEL_SINCE))
            else feature
            for feature in kept
        ]

    def in_our_fields(self, table: pd.DataFrame) -> pd.DataFrame:
        theirs = table.reindex(columns=self.fields.split(","))
        name, hazard = (theirs[field].astype("str") for field in ("Fire_Name", "HazardType"))
        ours = table[["geometry"]].assign(
            zone_id=theirs["Evac_Area_Name"],
            status=theirs["Fire_Evacuation_Level"].astype(object).fillna("no level given"),
            reason=(name + " (" + hazard.str.lower() + ")").fillna(name).fillna(hazard),
            last_updated=theirs["created_date"],  # the other date moves whenever the state recounts an area
            population=theirs["PopulationWithin"].mask(theirs["PopulationWithin"] == 0),
        )
        ours.attrs = table.attrs
        return ours


STATUS_LAYERS = (
    StatusLayer(
        "zone_status",
        "CAL FIRE",
        f"{CAL_FIRE_SERVICES}/California_Combined_Statewide_Evacuation_Public_View",
        CALIFORNIA,
    ),
    # The published view. The layer behind it, CA_EVACUATIONS_PROD, keeps orders that have been lifted.
    StatusLayer(
        "evacuations",
        "Cal OES",
        "https://services.arcgis.com/BLN4oKB0N1YSgvY8/arcgis/rest/services/CA_EVACUATIONS_CalOESHosted_view",
        CALIFORNIA,
    ),
    OregonLayer(
        "oregon_evacuations",
        "Oregon OEM",
        "https://services.arcgis.com/uUvqNMGPm7axC2dD/arcgis/rest/services/Fire_Evacuation_Areas_Public",
        OREGON,
    ),
)


def status_layers_under(boxes: np.ndarray) -> list[StatusLayer]:
    return [layer for layer in STATUS_LAYERS if shapely.intersects(shapely.box(*layer.ground), boxes).any()]


def _area(feature: dict[str, Any]) -> str:
    return repr([feature.get("id"), *map(fields_of(feature).get, ("Evac_Area_Name", "created_date"))])
