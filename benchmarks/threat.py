"""`threat`, from perimeters and from a list of fires with heat."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from core.decisions.board import assess_fires
from core.decisions.threatened import whom_threatened
from core.ignitions.model import load_model
from core.sources.fires import read_fires
from core.sources.heat import read_heat

from . import plain_threat
from .ground import MAPPED_FIRES_AND_ZONES, write_feed, write_inputs
from .harness import Timing, sized, time_call, time_command, time_python

_MOST_PLAIN_PERIMETERS = 100  # the baseline takes a minute on 1,000


def timings(scratch: Path) -> Iterator[Timing]:
    for (mapped, zone_count), reports in zip(
        sized(*MAPPED_FIRES_AND_ZONES), sized(20, 800, 8_000), strict=True
    ):
        (perimeters, zones), (feed, heat) = (
            write_inputs(scratch, mapped, zone_count),
            write_feed(scratch, reports),
        )

        size = f"{mapped:,} mapped fires, {zone_count:,} zones"
        seconds, peak_mb = time_command("threat", perimeters, "--zones", zones)
        is_compared = mapped <= _MOST_PLAIN_PERIMETERS
        plain = time_python(plain_threat.__file__, perimeters, zones)[0] if is_compared else None
        yield Timing("threat", "command", size, seconds, plain_threat.BASELINE, plain, peak_mb)

        size = f"{reports:,} reports with heat, {zone_count:,} zones"
        seconds, peak_mb = time_command("threat", "--fires", feed, "--heat", heat, "--zones", zones)
        plain, _ = time_python(plain_threat.__file__, feed, zones)
        yield Timing("threat --fires", "command", size, seconds, plain_threat.BASELINE, plain, peak_mb)
        yield _on_the_board(feed, heat)


def _on_the_board(feed: Path, heat_file: Path) -> Timing:
    fires, heat, model = read_fires(feed), read_heat(heat_file), load_model()
    assessed = assess_fires(fires, model, fires["as_of"].max(), heat=heat)
    seconds = time_call(partial(whom_threatened, assessed, model, heat))
    return Timing(
        "Whom the board's fires threaten", "import", f"{assessed['is_new'].sum():,} new fires", seconds
    )
