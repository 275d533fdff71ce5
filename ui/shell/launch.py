"""The first board goes ahead of the server's other work, with which it would share one interpreter."""

import threading

MOST_SECONDS_AHEAD = 5.0  # for a server that nobody opens

others_may_start = threading.Event()
