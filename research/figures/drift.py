"""How often the board warns that its fires are unlike those that the model knows.

The feed of 2024 is read every six hours, and an area-day counts if the line appeared at any look. `all` is
of the days with a new fire, and `busy` of those with enough fires to judge. The bars of
`core.ignitions.drift` were chosen on this same year, so it is no clean test.

Faults are then planted in every fifth day. Two are often missed: many areas have fewer than eight fires with
a size, and a wrong clock is hard to tell from luck in a dozen fires.
"""

from pathlib import Path

from core.ignitions.training.examples import Recipe, prepare_examples
from core.ignitions.training.fitting import train_models
from core.sources.history import read_history
from core.sources.maps.static_layers import read_layers
from research.drift_line import PLANTED_SHIFTS, feed_through, line_by_look, share_of_area_days

YEAR = 2024
PLANTED_EVERY_DAYS = 5


def published_figures(data: Path) -> dict[str, float]:
    """With a model and a reference from earlier years alone."""
    history = read_history(data / "reports")
    history = history[history["discovered_at"].dt.year <= YEAR]
    examples = prepare_examples(history, Recipe(), read_layers(data / "reports"))
    model = train_models(examples, [YEAR - 1])[YEAR - 1]
    feed = feed_through(history, YEAR)

    figures: dict[str, float] = {}
    for area in ("area", "state"):
        shares = share_of_area_days(line_by_look(feed, model, area))
        figures |= {f"drift.{area}_{days}_percent": 100 * share for days, share in shares.items()}
    some_days = feed[feed["look"].dt.day_of_year % PLANTED_EVERY_DAYS == 0]
    for name, plant in PLANTED_SHIFTS.items():
        figures[f"drift.{name}_percent"] = (
            100 * share_of_area_days(line_by_look(plant(some_days), model))["busy"]
        )
    return figures
