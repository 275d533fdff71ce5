"""The main reasons for a score, in a dispatcher's words, from the model's own contributions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .inputs.family import Family, Reason
from .inputs.registry import FAMILIES
from .wording import Texts

_MOST_REASONS = 3
_LEAST_LOG_ODDS = 0.1  # a tenth more or less likely

Topic = tuple[Texts, NDArray[np.float64]]  # for each fire, a phrase and what it added to the log odds


def family_reasons(values: pd.DataFrame, shares: NDArray[np.float64], families: Sequence[str]) -> list[Topic]:
    """`values` holds the features and `shares` each family's contribution."""
    told_by = [_reason_of(FAMILIES[name]) for name in families]
    topics = list(dict.fromkeys(told_by))
    shares = shares @ np.array([[own is topic for topic in topics] for own in told_by])
    return [(say(values, share), share) for say, share in zip(topics, shares.T, strict=True)]


def main_reasons(topics: Sequence[Topic]) -> Texts:
    """Such as "Raised by: 12 acres so far, far from towns. Lowered by: started at night."

    What is unknown has no phrase, and is never a reason.
    """
    phrases, shares = (np.array(part) for part in zip(*topics, strict=True))
    strength, rows = np.where(phrases == "", 0, np.abs(shares)), np.arange(shares.shape[1])
    said, story = [], np.zeros(len(rows), np.int64)  # fires with one story get one sentence
    for place in range(min(_MOST_REASONS, len(topics))):
        topic = strength.argmax(axis=0)
        counts = strength[topic, rows] > (_LEAST_LOG_ODDS if place == _MOST_REASONS - 1 else 0)
        strength[topic, rows] = 0
        phrase, way = phrases[topic, rows], np.where(counts, np.sign(shares[topic, rows]), 0).astype(int)
        said.append((phrase, way))
        story = pd.factorize((story * len(rows) + pd.factorize(phrase)[0] * counts) * 3 + way)[0]
    first = np.unique(story, return_index=True)[1]
    stories = zip(
        *(zip(phrase[first], way[first].tolist(), strict=True) for phrase, way in said), strict=True
    )
    return np.array([*map(_sentence, stories)], dtype=object)[story]


def _reason_of(family: Family) -> Reason:
    return _reason_of(family.reason) if isinstance(family.reason, Family) else family.reason


def _sentence(story: Sequence[tuple[str, int]]) -> str:
    """From phrases, each with 1 if it raised the chance, -1 if it lowered it, and 0 if it does not count."""
    raised, lowered = (", ".join([phrase for phrase, way in story if way == sign]) for sign in (1, -1))
    named = ("Raised", raised), ("Lowered", lowered)
    return " ".join([f"{way} by: {phrases}." for way, phrases in named if phrases]) or "A typical fire."
