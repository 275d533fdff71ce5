"""Recomputes each published figure of skill, and compares it with what the manual and the cards say.

The manual marks a figure with a comment that names it: `0.24<!--figure:us.years.2025.brier_skill-->`.
The parts compute many more figures than the manual has room for, and `python -m research.figures` prints all.
"""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from core.errors import UserError
from core.ignitions.training.fitting import Progress
from core.settings import ROOT
from core.study.verify import FigureCheck
from research import identity
from research.figures import (
    alerts,
    case,
    drift,
    escalation,
    heat,
    season,
    stale_calls,
    threat,
    transfer,
    unmapped,
    unseen,
    wids,
    wind,
)

Figures = Mapping[str, float]

_MARK = re.compile(r"([-+\N{MINUS SIGN}]?\d[\d,]*(?:\.(\d+))?)?(%?)\**<!--figure:([^>]*?)-->")
_CARD_TOLERANCE = 5e-4  # cards hold more digits than another processor's arithmetic repeats


@dataclass(frozen=True)
class Part:
    prefixes: tuple[str, ...]
    recompute: Callable[[Path], Figures]
    stated: Callable[[], Figures] = dict  # by the files in models/


PARTS = {
    "us": Part(("us.", "us-", "checks.", "decisions."), escalation.us_figures, escalation.stated_us_figures),
    "unseen": Part(("unseen.",), unseen.published_figures),
    "alberta": Part(("alberta.",), escalation.alberta_figures, lambda: escalation.card_figures("alberta")),
    "heat": Part(("heat.",), heat.published_figures, heat.stated_figures),
    "season": Part(("season.",), season.published_figures, season.stated_figures),
    "zones": Part(("zones.",), threat.published_figures, threat.stated_figures),
    "unmapped": Part(("unmapped.",), unmapped.published_figures, unmapped.stated_figures),
    "alerts": Part(("alerts.",), alerts.published_figures),
    "wind": Part(("wind.",), wind.published_figures),
    "identity": Part(("identity.",), identity.published_figures),
    "case": Part(("case.",), case.published_figures),
    "stale": Part(("stale.",), stale_calls.published_figures),
    "wids": Part(("wids.",), wids.published_figures),
    "drift": Part(("drift.",), drift.published_figures),
    "study": Part(("study.",), transfer.published_figures),
}


@dataclass(frozen=True)
class Claim:
    where: str
    name: str
    value: float
    tolerance: float


def claims_in_manual(root: Path = ROOT) -> Iterator[Claim]:
    """Each marked figure, good to its last printed digit. One printed with % is a share, unless so named."""
    for path in [*root.glob("README.md"), *sorted(root.glob("docs/*.md")), *root.glob("research/**/*.md")]:
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            for digits, decimals, percent, name in _MARK.findall(line):
                scale = 100 if percent and not name.endswith("percent") else 1
                value = float(digits.replace(",", "").replace("\N{MINUS SIGN}", "-") or "nan")
                where = f"{path.relative_to(root).as_posix()}:{number}"
                yield Claim(where, name, value / scale, 0.5001 * 10 ** -len(decimals) / scale)


def check_figures(
    data: Path,
    only: Collection[str] = (),
    progress: Progress | None = None,
    root: Path = ROOT,
    parts: Mapping[str, Part] = PARTS,
) -> list[FigureCheck]:
    """A check of every figure, or of those of the named parts. `data` is the folder of public records."""
    manual = list(claims_in_manual(root))
    chosen = {name: part for name, part in parts.items() if name in only or not only}
    checks = []
    for done, (name, part) in enumerate(chosen.items()):
        if progress:
            progress(f"Recomputing {name}", done, len(chosen))
        claims = [claim for claim in manual if claim.name.startswith(part.prefixes)]
        claims += [Claim("models", figure, value, _CARD_TOLERANCE) for figure, value in part.stated().items()]
        try:
            if not data.is_dir():
                raise UserError(f"{data} is not a folder. Name the records with --data.")
            figures, problem = part.recompute(data) if claims else {}, "no code computes it"
        except (UserError, OSError) as error:
            figures, problem = {}, str(error)
        checks += [_check(claim, figures, problem) for claim in claims]
    owned = tuple(prefix for part in parts.values() for prefix in part.prefixes)
    return checks + [
        _check(claim, {}, "no code computes it") for claim in manual if not claim.name.startswith(owned)
    ]


def _check(claim: Claim, figures: Figures, problem: str) -> FigureCheck:
    found = float(figures.get(claim.name, math.nan))
    agrees = abs(found - claim.value) <= claim.tolerance
    result = "agrees" if agrees else "differs"
    if claim.name not in figures:
        result = f"cannot be recomputed: {problem}"
    return FigureCheck(claim.name, claim.where, claim.value, found, result, agrees)
