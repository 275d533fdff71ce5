"""The figures of the threat model for fires with no perimeter: as its card states them, and recomputed.

Truth is VIIRS footprints. Each fire gets 16 points, 5.3 to 30 km from its report, at a radius of 5 km.
`plain` is unweighted Brier skill over distance alone in all weeks, and `later` in July, which is the cleaner
test and the weaker. `weighted` passes the weight of large fires with no known outcome to those of like final
size. `raw` takes detections at face value, so that an unseen fire stayed put.

Later moments are easier, because much of what they count had already burned. The feed was saved every two or
three hours, so first sight is later than in service, and heat had longer to appear.
"""

from pathlib import Path
from typing import Any

from core.study.unmapped_threat import train_unmapped_model
from core.zones.unmapped_model import load_unmapped_model


def stated_figures() -> dict[str, float]:
    return _named(load_unmapped_model().card, "unmapped")


def published_figures(data: Path) -> dict[str, float]:
    return _named(train_unmapped_model(data).card, "unmapped")


def _named(part: Any, name: str) -> dict[str, float]:
    """Each number of a card, by its path."""
    if not isinstance(part, dict):
        return {} if part is None else {name: part}
    return {path: value for key, own in part.items() for path, value in _named(own, f"{name}.{key}").items()}
