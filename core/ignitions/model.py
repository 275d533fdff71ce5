"""A trained model, and the folder of plain data that holds it.

Opening a folder runs no code. A later release must open it with the same scores, or migrate it.

    card.json    what it predicts, its inputs and terms, what it was fitted on and left out, and its
                 backtest, with each figure as [value, low, high]
    booster.txt  the trees, in LightGBM's text format
    arrays.npz   the network's weights, and the fitted surfaces
    parts.json   features, grids, the blend's weight, calibration, terms, and the booster's checksum
    drift.npz    counts of what its fires were like
    backtest/    counts for the analyst's pages
    study/       the evidence, if a study was run
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from ..errors import UserError
from ..evaluation.calibration import Sigmoid
from ..evaluation.logistic import logit
from ..places.surface import Grid, Surface
from ..settings import SHIPPED_MODELS, home
from ..sources.columns.declarations import OF_THE_HOUR, Moment
from .booster import Booster
from .drift import Reference, load_reference, save_reference
from .escalation_network import EscalationNetwork
from .ground import is_known_ground, region_of
from .inputs.registry import FAMILIES
from .inputs.table import Feature, family_names, model_values, to_table
from .terms.registry import TERMS
from .terms.term import Term, apply_terms

FORMAT_VERSION = 2  # version 1 is the same, with no terms
KIND = "escalation"
ELSEWHERE = "elsewhere"  # the calibration of every region that has none of its own
US_MODELS = ("us", "us-2025", "us-2024")  # the newest first
DEFAULT_MODEL = SHIPPED_MODELS / "us"
_NETWORK_ARRAYS = [field.name for field in fields(EscalationNetwork)][2:]


@dataclass(frozen=True)
class Model:
    card: Mapping[str, Any]
    features: Sequence[Feature]
    surfaces: Sequence[Surface]
    ground: Surface
    booster: Booster
    network: EscalationNetwork
    network_share: float  # of the blended log odds
    calibrations: Mapping[str, Sigmoid]  # by region
    reference: Reference  # what its training fires were like
    terms: Sequence[Term] = ()  # applied in turn to the calibrated log odds

    @property
    def threshold_acres(self) -> float:
        return self.card["threshold_acres"]

    @property
    def families(self) -> list[str]:
        return family_names(self.features)

    @property
    def uses_size(self) -> bool:
        """Not if its records held only final sizes."""
        return "acres" in self.card["inputs"]

    def has_seen(self, time: datetime) -> bool:
        """Whether fires of that time could be among those that it was fitted on."""
        return bool(pd.Timestamp(time) <= pd.Timestamp(self.card["trained_until"]))

    def knows(self, latitude: ArrayLike, longitude: ArrayLike) -> NDArray[np.bool_]:
        return is_known_ground(self.ground, latitude, longitude)

    def as_it_reads(self, fires: pd.DataFrame) -> pd.DataFrame:
        """Format 1 knew a file's weather of the whole day by the names of the hour's."""
        if self.card.get("format_version") != 1 or self.card["moment"] != Moment.FORECAST:
            return fires
        weather = fires.reindex(columns=[*OF_THE_HOUR, *OF_THE_HOUR.values()])
        return fires.assign(**{hour: weather[hour].fillna(weather[day]) for day, hour in OF_THE_HOUR.items()})

    def values(self, fires: pd.DataFrame) -> pd.DataFrame:
        """The features by name, for fires that have a position, a discovery time and `age_hours`."""
        return model_values(self.as_it_reads(fires), self.features, self.surfaces)

    def table(self, fires: pd.DataFrame) -> NDArray[np.float32]:
        """The same as numbers, rows by `features`."""
        return to_table(self.values(fires), self.features)

    def log_odds(self, table: NDArray[np.floating]) -> NDArray[np.float64]:
        """The blend's score, before calibration."""
        return self.blend(self.booster.log_odds(table), self.network.log_odds(table))

    def explain(self, table: NDArray[np.floating]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """`log_odds`, and what each of `families` added to them."""
        log_odds, shares = map(self.blend, self.booster.explain(table), self.network.explain(table))
        return log_odds, shares

    def chances(
        self, fires: pd.DataFrame, log_odds: NDArray[np.float64] | None = None
    ) -> tuple[NDArray[np.float64], list[NDArray[np.float64]]]:
        """The final chance of each fire, and what each of `terms` added to its log odds.

        Every caller's chance comes from here. Pass the blend's `log_odds` if they are already at hand.
        """
        if log_odds is None:
            log_odds = self.log_odds(self.table(fires))
        if "region" not in fires:
            fires = fires.assign(region=region_of(fires["latitude"], fires["longitude"]).array)
        return final_chances(self.calibrations, self.terms, fires, log_odds)

    def blend(self, booster: NDArray[np.float64], network: NDArray[np.float64]) -> NDArray[np.float64]:
        return (1 - self.network_share) * booster + self.network_share * network


def calibrate(
    maps: Mapping[str, Sigmoid], log_odds: NDArray[np.float64], region: pd.Series
) -> NDArray[np.float64]:
    """Log odds by each region's map."""
    raw = expit(log_odds)
    chance = maps[ELSEWHERE](raw)
    for name, sigmoid in maps.items():
        own = (region == name).to_numpy()
        chance[own] = sigmoid(raw[own])
    return logit(chance)


def final_chances(
    maps: Mapping[str, Sigmoid], terms: Sequence[Term], fires: pd.DataFrame, log_odds: NDArray[np.float64]
) -> tuple[NDArray[np.float64], list[NDArray[np.float64]]]:
    """`Model.chances`, rounded so that equal fires tie wherever they stand in a list."""
    log_odds, shifts = apply_terms(terms, fires, calibrate(maps, log_odds, fires["region"]))
    return expit(log_odds).round(12), shifts


def save_model(model: Model, folder: Path) -> None:
    """Write JSON, LightGBM text and arrays. The card goes last, so a half-written model is never listed."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "card.json").unlink(missing_ok=True)
    surfaces = [model.ground, *model.surfaces]
    trees = model.booster.text.encode()
    parts = {
        "booster_sha256": sha256(trees).hexdigest(),
        "features": [asdict(feature) for feature in model.features],
        "surfaces": [{**asdict(surface), "codes": None} for surface in surfaces],
        "network_share": model.network_share,
        "calibrations": {name: asdict(sigmoid) for name, sigmoid in model.calibrations.items()},
        "terms": [{"name": term.name, "fitted": asdict(term)} for term in model.terms],
    }
    (folder / "parts.json").write_text(json.dumps(parts), encoding="utf-8")
    (folder / "booster.txt").write_bytes(trees)
    arrays: dict[str, Any] = {name: getattr(model.network, name) for name in _NETWORK_ARRAYS}
    arrays |= {f"surface_{number}": surface.codes for number, surface in enumerate(surfaces)}
    np.savez_compressed(folder / "arrays.npz", **arrays)
    save_reference(model.reference, folder)
    card = {"kind": KIND, **model.card, "format_version": FORMAT_VERSION}
    (folder / "card.json").write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")


def find_model(folder_or_name: Path | str | None) -> Path:
    folder = Path(folder_or_name or DEFAULT_MODEL)
    return folder if folder.is_dir() else available_models().get(str(folder), folder)


def load_model(folder: Path | str | None = None) -> Model:
    """Open a model folder, by default the shipped US model. Nothing in the folder is run."""
    folder = find_model(folder)
    card = read_card(folder)
    try:
        return _read_parts(folder, card)
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise UserError(
            f"The model in {folder} is damaged ({error}). Restore it, or train it again."
        ) from error


def read_card(folder: Path) -> dict[str, Any]:
    try:
        card = json.loads((folder / "card.json").read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(f"{folder} is not a model folder: it has no readable card.json.") from error
    if not isinstance(card, dict) or card.get("kind") != KIND:
        raise UserError(f"{folder} does not hold a model of which fires grow large.")
    if card.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise UserError(
            f"The model in {folder} has format version {card.get('format_version')}, and this release reads "
            f"versions up to {FORMAT_VERSION}. Upgrade Second Engine."
        )
    return card


def trained_models_folder() -> Path:
    return home() / "models"


def available_models() -> dict[str, Path]:
    """Shipped models, the default first, and then the user's own, by folder name."""
    found = {DEFAULT_MODEL.name: DEFAULT_MODEL}
    for parent in (SHIPPED_MODELS, trained_models_folder()):
        for folder in sorted(path.parent for path in parent.glob("*/arrays.npz")):
            if (folder / "parts.json").is_file() and (folder / "card.json").is_file():
                is_taken = found.get(folder.name, folder) != folder
                found[f"{folder.name} (yours)" if is_taken else folder.name] = folder
    return found


@cache
def _shipped(name: str) -> Model:
    return load_model(SHIPPED_MODELS / name)


def model_before(time: datetime) -> Model | None:
    """The newest shipped US model that never saw that time."""
    folder = folder_before(time)
    return _shipped(folder.name) if folder else None


def folder_before(time: datetime) -> Path | None:
    for name in US_MODELS:
        if pd.Timestamp(time) > pd.Timestamp(read_card(SHIPPED_MODELS / name)["trained_until"]):
            return SHIPPED_MODELS / name
    return None


def _read_parts(folder: Path, card: dict[str, Any]) -> Model:
    parts = json.loads((folder / "parts.json").read_bytes())
    features = [Feature(**feature) for feature in parts["features"]]
    terms = parts["terms"] if card["format_version"] > 1 else []
    if unknown := {*family_names(features)} - {*FAMILIES} | {term["name"] for term in terms} - {*TERMS}:
        raise UserError(
            f"The model in {folder} uses inputs that this release lacks ({min(unknown)}). "
            "Upgrade Second Engine."
        )
    with np.load(folder / "arrays.npz", allow_pickle=False) as arrays:
        ground, *surfaces = (
            Surface(**surface | {"grid": Grid(**surface["grid"]), "codes": arrays[f"surface_{number}"]})
            for number, surface in enumerate(parts["surfaces"])
        )
        network = EscalationNetwork(
            features, card["threshold_acres"], *(arrays[name] for name in _NETWORK_ARRAYS)
        )
    text = (folder / "booster.txt").read_bytes()
    if sha256(text).hexdigest() != parts["booster_sha256"]:
        raise ValueError("booster.txt is not as it was saved")
    calibrations = {name: Sigmoid(**saved) for name, saved in parts["calibrations"].items()}
    return Model(
        card,
        features,
        surfaces,
        ground,
        Booster(text.decode(), features),
        network,
        parts["network_share"],
        calibrations,
        load_reference(folder),
        [TERMS[term["name"]](**term["fitted"]) for term in terms],
    )
