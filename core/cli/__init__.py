"""The commands."""

from ..threads import keep_libraries_to_one_thread

keep_libraries_to_one_thread()
