"""Write a table as CSV that is safe to open in a spreadsheet."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...threads import in_threads

_FORMULA = r"^(\s*[-=+@]|[\t\r])"
_NUMBER = r"^-\d+(\.\d+)?$"
_ROWS_AT_ONCE = 25_000


def to_csv(table: pd.DataFrame) -> str:
    """CSV without the index: ISO 8601 times, every digit of a number, and empty cells for unknowns.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, as OWASP advises.
    """
    return "".join(csv_blocks(table))


def csv_blocks(table: pd.DataFrame) -> Iterator[str]:
    """`to_csv`, some rows at a time."""
    header = _quoted(pa.array([str(name) for name in table.columns], pa.large_string()))
    yield ",".join(header.to_pylist()) + "\n"
    comma, newline = (pa.scalar(mark, pa.large_string()) for mark in ",\n")

    def block(start: int) -> str:
        columns = [_cells(column) for _, column in table.iloc[start : start + _ROWS_AT_ONCE].items()]
        rows = pc.binary_join_element_wise(*columns, comma, null_handling="replace")
        return pc.binary_join(pa.LargeListArray.from_arrays([0, len(rows)], rows), newline)[0].as_py() + "\n"

    yield from in_threads(block, range(0, len(table), _ROWS_AT_ONCE))


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "M":
        is_utc = column.dt.tz is not None
        codes, times = pd.factorize(column.dt.tz_convert(None) if is_utc else column)  # times often repeat
        text = np.datetime_as_string(times.to_numpy(), unit="s", timezone="UTC" if is_utc else "naive")
        return pa.array(text, pa.large_string()).take(pa.array(codes, mask=codes < 0))
    if column.dtype.kind == "b":
        return pc.if_else(_whole(pa.array(column)), "True", "False").cast(pa.large_string())
    if column.dtype.kind in "iuf":
        return _whole(pa.array(column)).cast(pa.large_string())
    text = _whole(pa.array(column.astype("str"), pa.large_string())).dictionary_encode()
    return _quoted(text.dictionary).take(text.indices)


def _whole(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _quoted(text: pa.Array) -> pa.Array:
    is_formula = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER))
    text = pc.if_else(is_formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)
    quote, nothing = (pa.scalar(mark, pa.large_string()) for mark in ('"', ""))
    quoted = pc.binary_join_element_wise(quote, pc.replace_substring(text, '"', '""'), quote, nothing)
    return pc.if_else(pc.match_substring_regex(text, r'[",;\t\r\n]'), quoted, text)
