"""Asks each fire's questions of the model that fits it: the one for a perimeter, or the one for none."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..threads import in_threads
from .geometry import Floats, Shapes
from .mapped_heat import describe_heat
from .measurements import HEAT, KNOWN, Track, describe
from .model import SHIPPED, ThreatModel, load_threat_model
from .unmapped_model import UnmappedModel, load_unmapped_model
from .unmapped_pairs import CHANCE, describe_unmapped


@dataclass(frozen=True)
class ThreatModels:
    mapped: ThreatModel = field(default_factory=load_threat_model)
    unmapped: UnmappedModel = field(default_factory=load_unmapped_model)

    def curves(self, pairs: pd.DataFrame, radius_km: float, hours: ArrayLike) -> Floats:
        """A row for each of `describe_pairs`. `hours`, one list or a row each, count from its `time`."""
        hours = np.broadcast_to(np.asarray(hours, float), (len(pairs), np.shape(hours)[-1]))
        chances, is_mapped = np.empty(hours.shape), pairs["is_mapped"].to_numpy(bool)
        if is_mapped.any():
            chances[is_mapped] = self.mapped.curves(pairs[is_mapped], radius_km, hours[is_mapped])
        if not is_mapped.all():
            asked = pairs[~is_mapped].astype({"is_running": bool, "is_quiet": bool})
            chances[~is_mapped] = self.unmapped.curves(asked, radius_km, hours[~is_mapped])
        return chances

    def have_seen(self, fires: pd.DataFrame, perimeters: pd.DataFrame) -> pd.Series:
        """For some `fire_states`, whether any model that their chances rest on was trained on them."""
        by_report = (fires["escalation_seen"] | self.unmapped.has_seen(fires)) & ~fires["is_exercise"]
        by_map = self.mapped.fires_seen(perimeters[perimeters["fire_id"].isin(fires.index)])
        return (by_report & (fires["perimeters"] == 0)) | fires.index.isin(by_map)


def load_threat_models(folder: Path = SHIPPED, replayed: datetime | None = None) -> ThreatModels:
    """From a threat model's folder. For a `replayed` time, the part for unmapped fires never saw it."""
    unmapped = load_unmapped_model(folder)
    return ThreatModels(load_threat_model(folder), unmapped.for_replay(replayed) if replayed else unmapped)


def describe_pairs(
    fires: pd.DataFrame, perimeters: pd.DataFrame, fire: np.ndarray, targets: Shapes
) -> pd.DataFrame:
    """What the models ask of each pair of a row number of some `fire_states` and a target on the plane."""
    is_mapped = (fires["perimeters"] > 0).to_numpy()[fire]
    rows_of, every = perimeters.groupby("fire_id").indices, Track.from_perimeters(perimeters)
    mapped, unmapped = np.flatnonzero(is_mapped), np.flatnonzero(~is_mapped)
    tables = [pd.DataFrame(columns=[*KNOWN, *HEAT, "age_hours", "edge_gap_km"], dtype=float)]
    if len(mapped):
        owns = [mapped[own] for own in pd.Series(mapped).groupby(fire[mapped]).indices.values()]
        asks = [(every[rows_of[fires.index[fire[own[0]]]]], targets[own]) for own in owns]
        parts = in_threads(lambda ask: describe(*ask), asks)
        described = pd.concat(parts).set_axis(np.concatenate(owns)).sort_index()
        age_hours = ((fires["time"] - fires["mapped_at"]) / pd.Timedelta(hours=1)).to_numpy()
        heated = describe_heat(fires, fire[mapped], targets[mapped]).set_axis(mapped)
        tables.append(described.assign(**heated, age_hours=age_hours[fire[mapped]]))
    if len(unmapped):
        asked = fires.assign(**{CHANCE: fires["escalation_without_heat"]})
        described = describe_unmapped(asked, fires, fire[unmapped], targets[unmapped])
        tables.append(described.astype(float).set_axis(unmapped))
    return pd.concat(tables).sort_index().assign(is_mapped=is_mapped)
