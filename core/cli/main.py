"""The `second-engine` command: parses arguments, runs one command, and turns errors into exit codes.

A command is a module here with `add_arguments(parser)` and `run(args)`. It imports heavy libraries
inside `run`, so that `--help` answers at once. What `--help` says after the options is in `help/NAME.txt`.
"""

import argparse
import logging
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from typing import NoReturn

from ..errors import UserError
from ..process import own_process
from . import serve

COMMANDS = {
    "rank": "rank fires for the next engine, best first",
    "score": "give every fire in a file its chance of reaching 100 acres",
    "watch": "send alerts and record the feed, with no dashboard",
    "evaluate": "measure any model's predictions against outcomes",
    "threat": "give the chance that each fire comes near each evacuation zone",
    "wids": "fit the WiDS Datathon 2026 table and write a submission",
    "train": "train a model on fire records",
    "study": "run the experiments that prove or refute a model",
    "verify": "recompute the published figures",
    "train-threat": "rebuild the threat model from the perimeter archives",
    "log": "export the decisions, or the agency's own training set or track record",
    "layers": "list, add or revoke the tokens by which a GIS or a monitor reads the map",
    "doctor": "try each feed and say what it found",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """argparse quotes what it cannot place, and an address for alerts holds secrets."""
        super().error(re.sub(r"://.*", "://...", message, flags=re.DOTALL))


def _details(name: str) -> str:
    return (Path(__file__).parent / "help" / f"{name}.txt").read_text(encoding="utf-8")


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """The parser, with the options of `command` alone loaded."""
    parser = _Parser(
        prog="second-engine",
        description="Wildfire decisions. Without a command, opens the dashboard.",
        epilog=_details("second-engine"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    serve.add_arguments(parser)
    parser.set_defaults(run=serve.run)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name == command:
            module = import_module("." + name.replace("-", "_"), __package__)
            module.add_arguments(subparser)
            subparser.epilog, subparser.formatter_class = _details(name), parser.formatter_class
            subparser.set_defaults(run=module.run)
    return parser


class _WithAdvice(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"{super().format(record)} {getattr(record, 'advice', '')}".rstrip()


def _show_messages() -> None:
    """Warnings and each file's account go to standard error, with the advice that pages leave out."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_WithAdvice())
    logging.basicConfig(handlers=[handler])
    logging.getLogger(resolve_name("..sources.account", __package__)).setLevel(logging.INFO)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit code. With no `argv`, the process is taken to be ours alone."""
    if argv is None:
        own_process()
    words = list(sys.argv[1:] if argv is None else argv)
    args = build_parser(next((word for word in words if word in COMMANDS), None)).parse_args(words)
    _show_messages()
    try:
        return args.run(args) or 0
    except UserError as error:
        print(f"second-engine: {error} {error.advice}".rstrip(), file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"second-engine: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
