"""Widgets, charts and map layers that the pages share."""

from core.process import own_process
from core.threads import keep_libraries_to_one_thread

keep_libraries_to_one_thread()
own_process()
