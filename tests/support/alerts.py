"""A real mail server and a webhook on this machine, and notices to send to them."""

import email
import email.policy
import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
from aiosmtpd.controller import Controller

from core.alerts.notice import NOT_AN_ORDER, Audience, Notice
from tests.support.dashboard import ROOT, free_port

SECRET = "s3cr3tT0ken"


class Mailbox:
    def __init__(self):
        self.port, self.mails, self.refused = free_port(), [], set()
        self.is_spam = lambda content: False

    def url(self, to="duty@county.example"):
        return f"mailto://127.0.0.1:{self.port}?from=watch@county.example&to={to}"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.is_spam(envelope.content):
            return "554 Rejected as spam"
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mail_server():
    mailbox = Mailbox()
    controller = Controller(mailbox, hostname="127.0.0.1", port=mailbox.port, ready_timeout=60)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


class Webhook(ThreadingHTTPServer):
    """`taken` is what it accepted, and `asked` all that came. It hangs while `is_answering` is clear."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.asked, self.taken, self.status, self.is_answering = [], [], 200, threading.Event()
        self.is_answering.set()
        self.refusal = lambda message: None  # the status for a message that it will not take

    def url(self, scheme="json"):
        return f"{scheme}://127.0.0.1:{self.server_port}/{SECRET}"

    @property
    def titles(self):
        return [message["title"] for message in self.taken]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(message)
        if not self.server.is_answering.is_set():
            self.server.is_answering.wait()
            return
        if (status := self.server.refusal(message) or self.server.status) == 200:
            self.server.taken.append(message)
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", "2")
            self.end_headers()
            self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


@contextmanager
def webhook():
    with Webhook() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.is_answering.set()
            server.shutdown()


def notice(*ids, level=10, place="Chico", kind="fire", name=None, **fields):
    lines = f"{place}: {name or ids[0]} fire 3 mi NE", f"40 ac. {NOT_AN_ORDER}"
    audience, now = Audience("place", place, place), pd.Timestamp.now("UTC")
    return Notice(kind, audience, ids, level, now, *lines, "/Places", (("fire", ids[0]),), **fields)


@contextmanager
def running_watch(*words, **settings):
    """The `watch` command, in a process of its own."""
    command = [sys.executable, "-m", "core.cli", "watch", *map(str, words)]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | settings) as process:
        try:
            yield process
        finally:
            process.kill()
