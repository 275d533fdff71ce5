"""`second-engine watch`: the alerts and the record of the feed, with no dashboard."""

import argparse
import logging
import os
import signal
import sys
import threading
from functools import partial
from importlib.util import resolve_name
from typing import TYPE_CHECKING

from ..errors import FeedError, UserError
from .listening import add_listening_arguments, guarded_listener
from .output import print_csv
from .reading import add_reading_arguments, read_options

if TYPE_CHECKING:
    from socket import socket

    from ..alerts.settings import AlertSettings
    from ..shift.access import Access
    from ..sources.my_places import Places


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--places",
        metavar="FILE",
        help="shapes, or a table of name, latitude, longitude (default: My places)",
    )
    for option, metavar, words in (
        ("--notify", "URL", "an Apprise address to send alerts to"),
        ("--notify-second", "URL", "an address for the alerts that nobody acknowledges"),
        ("--area", "AREA", "a dispatch area to alert on, spelled as for rank"),
    ):
        parser.add_argument(option, action="append", default=[], metavar=metavar, help=f"{words}; repeatable")
    parser.add_argument("--once", action="store_true", help="take one look, send what is due, and exit")
    instead = parser.add_argument_group("in place of the live feed").add_mutually_exclusive_group()
    instead.add_argument("--test", action="store_true", help="send a test message to each address")
    instead.add_argument("--replay", metavar="DAY", help="play a day through, such as reports-2026-07-10")
    instead.add_argument("--exercise", action="store_true", help="play the simulated day through")
    parser.add_argument("--from", dest="start", metavar="T", help="where a replay or the exercise begins")
    parser.add_argument("--until", dest="end", metavar="T", help="and ends")
    add_listening_arguments(parser, None, "serve the map layers and the health address on this port")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    is_rehearsal = args.replay or args.exercise
    if (args.start or args.end) and not is_rehearsal:
        raise UserError("--from and --until go with --replay or --exercise.")
    if any("://" in given for given in (args.places or "", args.replay or "", *args.area)):
        raise UserError("An address goes after --notify.")
    stop, listening = threading.Event(), None
    if args.once or args.test or is_rehearsal:
        if args.port is not None:
            raise UserError("--port goes with a watch that keeps running on the live feed.")
    else:
        listening = None if args.port is None else guarded_listener(args)
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_: stop.set())

    from ..alerts.settings import read_settings
    from ..sources.place_files import read_places

    logging.getLogger(resolve_name("..alerts", __package__)).setLevel(logging.INFO)
    settings = read_settings(args.notify, args.notify_second, args.area)
    if args.test:
        return _test(settings)
    places = read_places(args.places, read_options(args)) if args.places else None
    _say_set_up(settings, places, needs_something=args.once or is_rehearsal)
    if is_rehearsal:
        return _rehearse(args, settings, places)
    return _look_once(settings, places) if args.once else _keep_watching(settings, places, stop, listening)


def _say_set_up(settings: "AlertSettings", places: "Places | None", needs_something: bool) -> None:
    from ..alerts.areas import kept_areas
    from ..alerts.lookout import watched_words
    from ..alerts.outbox import tidy
    from ..sources.my_places import kept_places

    tidy()
    watched = watched_words(kept_places() if places is None else places, {*settings.areas, *kept_areas()})
    nothing = "No place or dispatch area is chosen. Give --places or --area, or add to My places."
    if needs_something and not watched:
        raise UserError(nothing)
    lines = [f"Watching {watched}." if watched else nothing]
    if settings.channels:
        lines.append(f"Alerts go to: {'; '.join(channel.label for channel in settings.first)}.")
    else:
        lines.append("No address is given, so alerts reach only the history. Add --notify URL.")
    print(*lines, *settings.cautions(), sep="\n", file=sys.stderr)


def _keep_watching(
    settings: "AlertSettings",
    places: "Places | None",
    stop: threading.Event,
    listening: "tuple[socket, Access] | None",
) -> int:
    from ..alerts.service import Alerting
    from ..watch.service import running_watch

    watch = running_watch()
    if listening:
        from ..layers.server import serve_layers

        serve_layers(watch, *listening)
    alerting = Alerting(watch, settings, places)
    alerting.start()
    while not stop.wait(1):  # Windows delivers no signal during a wait that has no end
        pass
    watch.stop()
    alerting.stop()
    print("Stopped.", file=sys.stderr, flush=True)
    os._exit(0)  # a plain exit would wait for every download in a feed's pool; all that is kept is whole


def _look_once(settings: "AlertSettings", places: "Places | None") -> int:
    from ..alerts.courier import deliver_now
    from ..alerts.service import Alerting
    from ..shift.book import real_book
    from ..watch.listing import live_listing
    from ..watch.live import Watch
    from ..watch.recorder import Recorder

    watch = Watch(asks_once=True)
    alerting = Alerting(watch, settings, places)
    look, alerts = alerting.look()
    is_delivered = deliver_now(settings)
    Recorder(watch, real_book()).record()
    _print_alerts(alerts, settings)
    listing = live_listing(watch)
    if listing.missing:
        raise FeedError(listing.failure or listing.missing)
    source = f"Source: {listing.source}, fetched {listing.fetched_at:%Y-%m-%dT%H:%M:%SZ}."
    print(source, *alerting.source_notes(), sep="\n", file=sys.stderr)
    return int(bool(look.faults) or not is_delivered)


def _rehearse(args: argparse.Namespace, settings: "AlertSettings", places: "Places | None") -> int:
    from ..alerts.courier import deliver_now
    from ..alerts.rehearsal import moments_of, rehearse
    from ..shift.replay import open_exercise, open_replay
    from ..sources.tables.times import parse_moment

    start, end = (parse_moment(written) if written else None for written in (args.start, args.end))
    if any(moment and moment.tz is None for moment in (start, end)):
        raise UserError("Give --from and --until a zone, as in 2026-07-10T02:00-07:00.")
    open_run = open_exercise if args.exercise else partial(open_replay, args.replay)
    moments = moments_of(open_run(), start, end)
    replay = open_run(afresh=True)
    kind, alerts, is_delivered = "exercise" if args.exercise else "replay", [], True
    for queued in rehearse(kind, replay, moments[-1:] if args.once else moments, settings, places):
        alerts += queued
        is_delivered = deliver_now(settings) if queued else is_delivered
    _print_alerts(alerts, settings)
    return int(not is_delivered)


def _test(settings: "AlertSettings") -> int:
    from ..alerts.courier import deliver_now
    from ..alerts.history import queue_test

    if not settings.channels:
        raise UserError("There is no address to test. Give --notify URL, or set SECOND_ENGINE_NOTIFY.")
    queue_test("", [(channel.key, channel.label) for channel in settings.channels])
    for caution in settings.cautions():
        print(caution, file=sys.stderr)
    return int(not deliver_now(settings))


def _print_alerts(alerts: list[int], settings: "AlertSettings") -> None:
    from ..alerts.history import alerts_table

    print_csv(alerts_table(alerts, settings.link_base))
