"""Read a user's CSV, TSV or Excel file as a typed table."""

from collections.abc import Collection
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from clusterlib.files.columns import Column, Conventions
from clusterlib.files.dates import DATE
from clusterlib.files.delimited import SAMPLE_LINES, Delimited
from clusterlib.files.layout import find_header, find_rows
from clusterlib.files.numbers import NUMBER
from clusterlib.files.plain import long_rows
from clusterlib.files.words import as_words, plainly_words
from clusterlib.files.workbook import excel_cells

EXCEL_SUFFIXES = (".xlsx", ".xlsm")
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".parquet", ".zip", ".gz")


def read_table(
    path: str | PathLike[str],
    index: str | None = None,
    encoding: str = "utf-8",
    *,
    sheet: str | None = None,
    text: Collection[str] = (),
    missing: Collection[str | float] = (),
    decimal: str | None = None,
    day_first: bool | None = None,
    separator: str | None = None,
    header_line: int | None = None,
    last_line: int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or Excel (.xlsx) file as people save it.

    Titles above the header, notes below the table, empty rows and columns, a row of units and
    totals that add up are left out. Each column becomes numbers, dates, booleans (yes and no) or
    text. Where the file leaves a question open, the error names the line and the option to pass.

    Parameters
    ----------
    path : str or path
        The file.
    index : str, optional
        The column that names the rows. By default, a first column without a name, if any.
    encoding : str, default "utf-8"
        The encoding of a text file, such as ``"gb18030"`` or ``"cp1252"``. It is never guessed.
    sheet : str, optional
        The name of the sheet, if several hold data.
    text : list of str
        Columns to keep as text, whatever they look like.
    missing : list
        Cells that mean "no value" in every column, such as ``["unknown", -999]``. Empty cells
        always do. ``NA``, ``-``, ``?`` and the like do too, except in a column of text.
    decimal : {".", ","}, optional
        The decimal mark, if nothing in the file shows whether 1,234 is about one or a thousand.
    day_first : bool, optional
        Whether 01/02/2024 is in February, if no date in the file shows it.
    separator : str, optional
        The character between cells. By default a comma, semicolon, tab or bar is found.
    header_line : int, optional
        The line that names the columns, counted from 1; or 0 if there is none.
    last_line : int, optional
        The last line of data. Every row down to it is kept, totals included.

    Returns
    -------
    pandas.DataFrame
        Numbers lose their currency or unit; 12% is 0.12, 12k is 12000 and (12) is -12. A column
        with codes such as 007 or 3A stays text. Times with an offset are converted to UTC, and
        two-digit years fall in 1969 to 2068.

    Raises
    ------
    ValueError
        If a column of numbers or dates has a stray cell, a bound such as <5 or two units, or the
        file is ambiguous.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = Path(folder.name, "customers.csv")
    >>> lines = ["Customers", "", "code;spend;member", "007;1.234,50 €;yes", "012;80,00 €;no"]
    >>> _ = path.write_text("\\n".join(lines), encoding="utf-8")
    >>> read_table(path)
      code   spend  member
    0  007  1234.5    True
    1  012    80.0   False
    >>> folder.cleanup()
    """
    path = Path(path).expanduser()
    check_options(path, decimal, separator)
    text, missing = as_list(text), as_list(missing)
    conventions = Conventions(decimal, day_first)
    if path.suffix.lower() in EXCEL_SUFFIXES:
        cells = excel_cells(path, sheet, decimal or ".")
        header = find_header(cells.loc[:last_line], header_line)
        rows, conventions.is_workbook = cells.loc[header.name + 1 :], True
    else:
        file = Delimited(path, encoding, separator)
        cells = file.tidied(file.split(dtype=object, nrows=SAMPLE_LINES + (header_line or 0)))
        header = find_header(cells.loc[:last_line], header_line)
        rows, conventions.comma_separated = cells.loc[header.name + 1 :], file.separator == ","
        if len(cells) >= SAMPLE_LINES and len(rows):
            wanted = convertible(header, [index, *text], missing)
            rows = long_rows(file, rows, len(cells) - len(rows), wanted, conventions)
    rows = find_rows(rows, header, last_line)
    index = "" if index is None and "" in rows else index
    table = typed(rows, text_columns(rows, index, text), missing, conventions)
    return table if index is None else table.set_index(index).rename_axis(index or None)


def check_options(path: Path, decimal: str | None, separator: str | None) -> None:
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise ValueError(f"{path.suffix} files cannot be read. Save {path.name} as .xlsx or .csv.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if separator is not None and len(separator) != 1:
        raise ValueError(f"separator must be one character, such as ';', not {separator!r}.")
    if separator is not None and not separator.isascii():
        raise ValueError(f"Cells cannot be split at {separator!r}. Replace it with a comma or tab.")


def as_list(values: Any) -> list[Any]:
    return [values] if pd.api.types.is_scalar(values) else list(values)


def convertible(header: pd.Series, kept: list[Any], missing: list[Any]) -> list[int]:
    """The columns whose text will not be needed, should they hold plain numbers."""
    if any(isinstance(cell, str) and NUMBER.fullmatch(cell) for cell in missing):
        return []
    names = header[~header.isin(["", *map(str, kept)])]
    return [column for column, name in names.items() if not NUMBER.fullmatch(name)]


def text_columns(rows: pd.DataFrame, index: str | None, text: list[Any]) -> list[str]:
    names = list(map(str, text))
    for name in names if index is None else [index, *names]:
        if name not in rows:
            raise ValueError(f"There is no column {name!r}. Choose from {list(rows)}.")
    row_names = [] if index is None else rows[index].tolist()
    if index is None or all(name.isdigit() or DATE.fullmatch(name) for name in row_names):
        return names
    return [*names, index]  # Among row names, 2a after 1 and 2 is no stray cell.


def typed(
    rows: pd.DataFrame, text: list[str], missing: list[Any], conventions: Conventions
) -> pd.DataFrame:
    """Each column as numbers, dates, booleans or words."""
    blanks, done, examined = list(map(str, missing)), {}, {}
    for name, cells in rows.items():
        if cells.dtype != object:
            done[name] = pd.Series(cells.to_numpy(float if cells.hasnans else cells.dtype.type))
        elif name in text or plainly_words(cells):
            done[name] = as_words(cells.to_numpy(), blanks)
        else:
            examined[name] = Column(cells, blanks)
    conventions.learn(examined.values())
    done |= {name: column.convert(conventions) for name, column in examined.items()}
    stand_ins = [value for value in missing if isinstance(value, Real)]  # -999 is -999.0 too.
    for name, values in done.items():
        if stand_ins and values.dtype.kind in "if":
            done[name] = values.mask(values.isin(stand_ins))
    return pd.DataFrame({name: done[name] for name in rows})
