"""`second-engine doctor`: tries each feed, the log, the models and the alerts, and says what it found."""

import argparse
import sys

from .output import print_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def run(args: argparse.Namespace) -> int:
    from ..alerts.checks import alert_checks
    from ..watch.checks import run_checks

    findings = run_checks(alert_checks())
    print_csv(findings.drop(columns="is_needed"))
    failed = findings[findings["status"] == "failed"]
    counts = findings["status"].value_counts()
    print(", ".join(f"{count} {status}" for status, count in counts.items()) + ".", file=sys.stderr)
    return int(failed["is_needed"].any())
