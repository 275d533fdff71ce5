"""Where a server listens, and the rule that it must pass first. The dashboard and the watch share both."""

import argparse
import errno
import os
import socket
from typing import TYPE_CHECKING

from ..errors import UserError

if TYPE_CHECKING:
    from ..shift.access import Access


def add_listening_arguments(parser: argparse.ArgumentParser, port: int | None, port_help: str) -> None:
    parser.add_argument("--port", type=int, default=port, help=port_help)
    parser.add_argument(
        "--host", default="localhost", help="the address to listen on; beyond localhost it needs sign-in"
    )
    parser.add_argument(
        "--behind-proxy",
        metavar="HEADER",
        help="state that a proxy signs people in, and puts their name in this header",
    )


def guarded_listener(args: argparse.Namespace) -> tuple[socket.socket, "Access"]:
    from ..shift.access import PROXY_SETTING, read_access, read_secrets

    if args.behind_proxy:
        os.environ[PROXY_SETTING] = args.behind_proxy
    access = read_access(read_secrets())
    access.require_guard(args.host)
    return _listen(args.host, args.port), access


def _listen(host: str, port: int) -> socket.socket:
    if not 0 < port < 2**16:
        raise UserError("A port is a number from 1 to 65535.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is in use. If the dashboard is already running, open http://localhost:{port}. "
                "Otherwise choose another port with --port."
            ) from error
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
