"""Opens the tables that the build made. A checkout that lacks one makes it on first use."""

import threading
from contextlib import suppress

import pyarrow as pa
from cachetools import cached

from ..errors import UserError
from .making import make_table, path_of, save_table


@cached({}, condition=threading.Condition())
def open_table(name: str) -> pa.Table:
    """`towns`, `states`, `counties` or `borders`."""
    with suppress(OSError, pa.ArrowInvalid):
        return pa.ipc.open_file(pa.memory_map(str(path_of(name)))).read_all()
    try:
        table = make_table(name)
    except ModuleNotFoundError as error:
        raise UserError(
            f"The table of {name}, which is made when Second Engine is installed, is missing or out of date. "
            "Install it again: in a clone, run 'pip install -e .'."
        ) from error
    with suppress(OSError):  # a folder that cannot be written costs only time
        save_table(name, table)
    return table
