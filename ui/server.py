"""What runs beside the pages for as long as the server does, with or without a tab."""

import asyncio
import logging
import os
import signal
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

import psutil
import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import env_util, net_util
from streamlit.components.v2 import manifest_scanner
from streamlit.watcher.polling_path_watcher import PollingPathWatcher

from core.errors import UserError
from core.layers.routes import layers_route
from core.settings import LAUNCHER_SETTING
from core.shift.presence import find_tab

from .shell.launch import MOST_SECONDS_AHEAD, others_may_start
from .shell.sign_in import CHECK_PATH, guard_host

if TYPE_CHECKING:
    from core.watch.live import Watch

log = logging.getLogger(__name__)
_is_loaded = threading.Event()


def spare_streamlit_its_searches() -> None:
    """It has no option for any of them, and each slows the first page or keeps an idle server busy."""
    # It asks an outside service whenever it meets an unknown origin.
    net_util.get_external_ip = cache(lambda: None)
    # It reads every installed package's metadata for components, and ours are all given inline.
    manifest_scanner.scan_component_manifests = lambda max_workers=None: []
    # It resolves every loaded module's file, to learn whether this is a Python prompt.
    env_util.is_repl = lambda: False
    # It looks for each config.toml five times a second. Secrets stay watched, as they say who may enter.
    watcher: Any = PollingPathWatcher
    poll = watcher._schedule
    watcher._schedule = lambda each: None if each._path.name == "config.toml" else poll(each)


@asynccontextmanager
async def while_serving(_: object) -> AsyncIterator[None]:
    for work in (_stop_with_launcher, _start_watch, _open_browser):
        threading.Thread(target=work, daemon=True).start()
    yield


def once_loaded(app: ASGIApp) -> ASGIApp:
    """Hold pages back until the libraries are in: two threads that import one can each get half of it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not _is_loaded.is_set():
            await asyncio.to_thread(_is_loaded.wait)
        await app(scope, receive, send)

    return serve


def hearing_tabs(app: ASGIApp) -> ASGIApp:
    """Answer the requests by which an open tab shows who is signed in at it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_check = scope["type"] == "http" and scope["path"].endswith(CHECK_PATH)
        await (_hear(Request(scope)) if is_check else app)(scope, receive, send)

    return serve


def _hear(request: Request) -> Response:
    if tab := find_tab(request.query_params.get("tab", "")):
        status = 204 if tab.hear(request.headers, request.cookies, "click" in request.query_params) else 403
    else:
        status = 404
    return Response(status_code=status, headers={"Cache-Control": "no-store"})


def _loaded_watch() -> "Watch":
    _is_loaded.wait()
    return import_module("core.watch.service").running_watch()


LAYERS = layers_route(_loaded_watch, guard_host)


def _stop_with_launcher() -> None:
    """Even the launcher's sudden death frees the port.

    Waiting on a pipe from it would do that too, but on Windows a blocked read of standard input deadlocks
    the import of SciPy in another thread (NumPy's bug 24290).
    """
    if launcher := os.environ.get(LAUNCHER_SETTING):
        with suppress(psutil.NoSuchProcess):
            process, pause = psutil.Process(int(launcher)), threading.Event()
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                pause.wait(0.5)
        signal.raise_signal(signal.SIGTERM)


def _start_watch() -> None:
    """This also loads the first page's libraries and scores its fires, while the browser starts."""
    latest = threading.Timer(MOST_SECONDS_AHEAD, others_may_start.set)
    latest.daemon = True
    latest.start()
    try:
        service = import_module("core.watch.service")
        watch = service.running_watch(others_may_start)
        import_module("core.alerts.service").start_alerts(watch, st.get_option("server.port"))
        model = import_module("core.watch.shipped").shipped_model()
    except UserError as error:
        log.error("The server could not start all of its work. %s", error)
        return
    finally:
        _is_loaded.set()
    with suppress(UserError):  # which the page meets too, and tells
        service.work_ahead(watch, model, others_may_start)


def _open_browser() -> None:
    if not st.get_option("server.headless"):
        webbrowser.open(f"http://{st.get_option('browser.serverAddress')}:{st.get_option('server.port')}")
