"""Save a table so that a spreadsheet shows what it holds."""

import csv
import re
import shutil
import tempfile
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from clusterlib.files.delimited import FORMULA_START

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_LENGTH, EXCEL_DIGITS = 1_048_575, 16_384, 32_767, 15
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
FORMULA = re.compile(FORMULA_START)


def write_table(table: pd.DataFrame | pd.Series, path: str | PathLike[str]) -> None:
    """Save a table as CSV or Excel, in a form that :func:`read_table` reads back.

    An existing file is replaced only once the new one is complete. Text never becomes a formula:
    in a CSV file ``=1+1`` gets a leading apostrophe, which ``read_table`` removes. Choose .xlsx
    for people who use Excel, which drops the zeros of a code such as 007 when it opens any CSV.

    Parameters
    ----------
    table : pandas.DataFrame or pandas.Series
        Its row names are saved as the first column, unless they are just 0, 1, 2, ...
    path : str or path
        Ends in ``.csv`` (UTF-8, marked so that Excel shows Chinese properly) or ``.xlsx``.

    Examples
    --------
    >>> import tempfile, pandas as pd
    >>> from pathlib import Path
    >>> from clusterlib import read_table
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = Path(folder.name, "segments.xlsx")
    >>> write_table(pd.DataFrame({"code": ["007", "=1+1"], "segment": [0, 1]}), path)
    >>> read_table(path)
       code  segment
    0   007        0
    1  =1+1        1
    >>> folder.cleanup()
    """
    if isinstance(table, pd.Series) and table.name is None:
        table = table.rename("value")
    path = Path(path).expanduser()
    writers = {".csv": write_csv, ".xlsx": write_excel}
    if path.suffix.lower() not in writers:
        raise ValueError(f"Cannot tell the format of {path.name}. End it in .csv or .xlsx.")
    target = path.resolve()
    if not target.parent.is_dir():
        raise ValueError(f"There is no folder {target.parent}. Create it, or choose another.")
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, path.name.lower())
        writers[draft.suffix](flattened(pd.DataFrame(table)), draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its row names as columns, and one line of column names."""
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in table]
    table = table.set_axis(names, axis=1)
    if table.index.name is None and table.index.equals(pd.RangeIndex(len(table))):
        return table
    levels = ["" if name is None else str(name) for name in table.index.names]
    levels[1:] = [name or f"level {n}" for n, name in enumerate(levels[1:], start=2)]
    return table.reset_index(names=levels, allow_duplicates=True)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    table = table.rename(columns=protect)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind not in "biufmM":
            table.isetitem(position, table.iloc[:, position].astype(object).map(protect))
    # A lone column has no commas, so an unquoted semicolon in it would pass for the separator.
    quoting = csv.QUOTE_NONNUMERIC if table.shape[1] == 1 else csv.QUOTE_MINIMAL
    table.to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n", quoting=quoting)


def protect(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def write_excel(table: pd.DataFrame, path: Path) -> None:
    if len(table) > EXCEL_ROWS or table.shape[1] > EXCEL_COLUMNS:
        raise ValueError(f"A table of shape {table.shape} does not fit a sheet. Save it as .csv.")
    cells = table.astype(object).map(excel_value)
    with pd.ExcelWriter(path, engine="openpyxl") as workbook:
        cells.to_excel(workbook, index=False, freeze_panes=(1, 0))
        for row in workbook.book.active:
            for cell in row:
                if cell.data_type in "fe":  # Text that was taken for a formula or an error.
                    cell.data_type, cell.quotePrefix = "s", True


def excel_value(value: Any) -> Any:
    """The value, as text if Excel would round it or cannot hold it."""
    if isinstance(value, str) and (
        len(value) > EXCEL_CELL_LENGTH or CONTROL_CHARACTER.search(value)
    ):
        raise ValueError(
            f"Excel cannot hold the cell {value[:40]!r}: it is too long or has a control "
            "character. Save the table as .csv."
        )
    too_long = isinstance(value, int) and abs(value) >= 10**EXCEL_DIGITS
    return str(value) if too_long or getattr(value, "tzinfo", None) else value
