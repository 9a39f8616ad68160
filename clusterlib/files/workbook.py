"""An Excel sheet as a grid of text cells, whose rows are labelled with their line numbers."""

import re
from datetime import date
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

NOTES_SHEET = re.compile(r"(?i)read ?me|notes?|about|info|instructions|cover|说明|备注")


def excel_cells(path: Path, sheet: str | None, decimal: str) -> pd.DataFrame:
    """The cells of one sheet, with numbers written with the given decimal mark."""
    worksheet = with_formula_results(choose_sheet(open_workbook(path), sheet), path)
    rows = [[cell_text(cell, decimal) for cell in row] for row in worksheet.iter_rows()]
    for merged in worksheet.merged_cells.ranges:  # A cell merged downwards belongs to each row.
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object)


def open_workbook(path: Path, results: bool = False) -> Any:
    from openpyxl import load_workbook  # Slow to import, and most files are text.

    try:
        return load_workbook(path, data_only=results)
    except (BadZipFile, KeyError) as error:
        raise ValueError(
            f"{path.name} is not an Excel workbook, or has a password. Save it again as .xlsx."
        ) from error


def choose_sheet(workbook: Any, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    if name is not None:
        if name not in sheets:
            raise ValueError(f"There is no sheet {name!r}. Pass sheet= one of {list(sheets)}.")
        return sheets[name]
    used = [
        title
        for title, sheet in sheets.items()
        if sheet.sheet_state == "visible" and sheet.max_row > 1
    ]
    used = [title for title in used if not NOTES_SHEET.fullmatch(title)] or used
    if len(used) > 1:
        raise ValueError(f"The workbook has several sheets, {used}. Pass sheet={used[0]!r}, say.")
    return sheets[used[0]] if used else workbook.worksheets[0]


def with_formula_results(sheet: Any, path: Path) -> Any:
    formulas = [cell.coordinate for row in sheet for cell in row if cell.data_type == "f"]
    results = open_workbook(path, results=True)[sheet.title] if formulas else sheet
    for address in formulas:
        if results[address].value is None and results[address].data_type == "n":
            raise ValueError(
                f"The formula in cell {address} was never calculated. "
                "Open the workbook in a spreadsheet program and save it."
            )
    return results


def cell_text(cell: Any, decimal: str) -> str:
    value = cell.value
    if isinstance(value, float):
        # With a fourth decimal, 1.234 cannot be taken for a thousand and more.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value)).replace(".", decimal)
    if type(value) is int and set(cell.number_format) == {"0"}:  # 7, displayed as 007.
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value).strip()
