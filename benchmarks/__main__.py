"""Times every page, command and main function: `python -m benchmarks [TOPIC...] [--size SIZE]`."""

import argparse
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from .harness import SIZES, Timing, chosen_sizes

# Each takes minutes.
ON_REQUEST = {
    "install",
    "alerts",
    "heat_feed",
    "idle",
    "refreshes",
    "study",
    "threat_training",
    "training_busy",
    "training_memory",
}
HEADER = "| Job | Interface | Input | Time | Baseline | Speed-up |"
TOPICS = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("[!_]*.py"))
    if "\ndef timings(" in path.read_text(encoding="utf-8")
]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def row(timing: Timing) -> str:
    compared = ["", ""]
    if timing.baseline_seconds is not None:
        compared = [
            f"{timing.baseline}: {duration(timing.baseline_seconds)}",
            f"{float(f'{timing.baseline_seconds / timing.seconds:.2g}'):g}x",
        ]
    memory = f", {timing.peak_mb:,.0f} MB" if timing.peak_mb else ""
    cells = [
        timing.job,
        timing.interface,
        timing.size,
        duration(timing.seconds) + memory,
        *compared,
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of: {', '.join(TOPICS)}")
    parser.add_argument("--size", action="append", choices=SIZES, help="only this size of input; may repeat")
    options = parser.parse_args()
    chosen_sizes.intersection_update(options.size or SIZES)
    topics = options.topics or [topic for topic in TOPICS if topic not in ON_REQUEST]
    if unknown := set(topics) - set(TOPICS):
        parser.error(f"no topic called {min(unknown)}")
    for topic in topics:
        print(f"\n### {topic}\n\n{HEADER}\n{'|---' * 6}|")
        with TemporaryDirectory() as scratch:
            os.environ.update(SECOND_ENGINE_OFFLINE="1", SECOND_ENGINE_HOME=str(Path(scratch) / "home"))
            for timing in import_module(f".{topic}", __package__).timings(Path(scratch)):
                print(row(timing), flush=True)


main()
