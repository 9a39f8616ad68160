"""Find the table in a grid of cells: below the titles, above the notes, without the totals.

A column holds text, or else the numbers that `plain.py` has already converted.
"""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from clusterlib.files.numbers import NUMBER, loose_floats, split_unit
from clusterlib.files.units import KNOWN_UNIT

SAMPLE_ROWS = 50
NO_ROWS = "The file has no rows of data. It needs a header and at least one row."
NOTE = re.compile(r"(?i)[#*] |```|(sources?|notes?|备?注|说明|(数据|资料)?来源)\s*[:：]|\(\d+ rows")
UNIT_CELL = re.compile(rf"[(\[（]\D+[)\]）]|{KNOWN_UNIT}|-")
TOTAL = r"(grand |sub-?)?totals?|sum|summe|gesamt|[合总小共]\s*计"
TOTAL_LABEL = re.compile(rf"(?i)({TOTAL})\b.*|.* (total|汇总)")
TOTAL_PARTS = ("total", "sum", "gesamt", "计", "汇总")
SUMMARY_LABEL = re.compile(rf"(?i)({TOTAL}|average|mean|平均值?)\s*[:：]?")


def find_header(cells: pd.DataFrame, header_line: int | None) -> pd.Series:
    """The cells that name the columns, under the number of their line."""
    if header_line == 0:
        return pd.Series([f"column {n + 1}" for n in cells], dtype=object, name=0)
    top = without_blanks(cells.loc[header_line:]).head(SAMPLE_ROWS)
    if top.empty:
        raise ValueError(NO_ROWS)
    header = cells.loc[first_wide_line(top) if header_line is None else top.index[0]]
    if header_line is None:
        require_names(header)
    return header.map(lambda name: re.sub(r"\s*\n\s*", " ", name))


def find_rows(rows: pd.DataFrame, header: pd.Series, last_line: int | None) -> pd.DataFrame:
    """The rows of data, under their column names. A first column without a name is named ''."""
    named = header.index[header != ""] if header.name else []
    rows = without_blanks(rows.loc[:last_line], named)
    if last_line is None:
        rows = without_notes(rows, named)
    if rows.empty:
        raise ValueError(NO_ROWS)
    header = header[rows.columns]
    rows = under_header(rows, header) if header.name else rows.rename(columns=header)
    return without_totals(rows) if last_line is None else rows


def is_filled(cells: pd.Series) -> np.ndarray:
    return cells.to_numpy().astype(bool) if cells.dtype == object else cells.notna().to_numpy()


def as_text(cells: pd.Series) -> list[str]:
    return ["" if pd.isna(cell) else str(cell) for cell in cells]


def without_blanks(cells: pd.DataFrame, named: Collection[int] = ()) -> pd.DataFrame:
    """Drop the empty rows, and the empty columns that are not `named`."""
    cells = cells[[column for column in cells if column in named or is_filled(cells[column]).any()]]
    blank = np.arange(len(cells))
    for column in cells:
        blank = blank[~is_filled(cells[column].iloc[blank])]
    return cells.drop(cells.index[blank]) if len(blank) else cells


def first_wide_line(cells: pd.DataFrame) -> int:
    """The first line that spans most of the table, unless it is a title above a fuller one."""
    filled = cells.to_numpy() != ""
    widths = np.where(filled[:, 1:].all(axis=1), filled.shape[1], filled.sum(axis=1))
    usual_width = np.quantile(widths, 0.75, method="nearest")
    has_numbers = [any(map(NUMBER.fullmatch, row)) for row in cells.to_numpy()]
    wide, full = np.argmax(widths > usual_width / 2), np.argmax(widths >= usual_width)
    set_apart = cells.index[full] - cells.index[wide] > full - wide
    like_names = has_numbers[full : full + 2] == [False, True]
    return cells.index[full if set_apart or like_names else wide]


def require_names(header: pd.Series) -> None:
    """Numbers are names only as a series, such as 2021, 2022, 2023."""
    numbers = [cell for cell in header if NUMBER.fullmatch(cell)]
    steps = set(np.diff([int(cell) for cell in numbers])) if "".join(numbers).isdigit() else None
    if numbers and steps != {1}:
        raise ValueError(
            f"Line {header.name} should name the columns, but holds the number {numbers[0]!r}. "
            f"Pass header_line={header.name} if it is the header, or header_line=0 if there is "
            "none; pass separator= if the line was split at the wrong mark."
        )


def without_notes(cells: pd.DataFrame, named: Collection[int]) -> pd.DataFrame:
    """Drop the notes under the table, and lone remarks that a blank line sets apart."""
    end = len(cells)
    for row in range(len(cells) - 1, 0, -1):
        first, *others = as_text(cells.iloc[row])
        wordy = len(first.split()) > 2 or (len(others) > 1 and not NUMBER.fullmatch(first))
        lone = wordy and bool(others) and not any(others)
        if not (lone or NOTE.match(first)):
            break
        if cells.index[row] > cells.index[row - 1] + 1 or NOTE.match(first):
            end = row
    return without_blanks(cells.iloc[:end], named) if end < len(cells) else cells


def under_header(rows: pd.DataFrame, header: pd.Series) -> pd.DataFrame:
    names = header.tolist()
    for position, name in enumerate(names):
        if position and not name:
            stray = rows.iloc[:, position].loc[lambda column: column != ""]
            raise ValueError(
                f"Line {stray.index[0]} has {stray.iloc[0]!r} in a column that line {header.name} "
                "does not name. Name the column, quote any cell that holds the separator, or pass "
                "header_line= if the header is another line."
            )
        if name in names[:position]:
            raise ValueError(f"Line {header.name} names two columns {name!r}. Rename one.")
    if len(names) > 1 and all(rows.dtypes == "object"):
        alike = rows[rows.iloc[:, 0] == header.iloc[0]]
        rows = rows.drop(alike.index[(alike == header).all(axis=1)])  # The header, repeated.
    return without_units(rows).set_axis(names, axis=1)


def without_units(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop a first row that holds nothing but units, such as kg or (EUR), above numbers."""
    if len(rows) < 2:
        return rows
    first, second = as_text(rows.iloc[0]), as_text(rows.iloc[1])
    pairs = [(unit, below) for unit, below in zip(first, second, strict=True) if unit]
    units = all(UNIT_CELL.fullmatch(unit) for unit, _ in pairs)
    return rows.iloc[1:] if units and any(NUMBER.fullmatch(below) for _, below in pairs) else rows


def without_totals(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows that are labelled as totals and do add up: a firm may be named Total."""
    labels, labelled = row_labels(rows), np.zeros(len(rows), bool)
    every_label = "\n".join(labels.to_numpy()).lower()
    if any(part in every_label for part in TOTAL_PARTS):  # Far quicker than matching each label.
        labelled |= labels.isin(list(filter(TOTAL_LABEL.fullmatch, labels.unique()))).to_numpy()
    # A last row of sums often has no label.
    labelled[-1:] |= len(rows) > 3 and not is_filled(rows.iloc[-1:, 0]).any()
    if labelled.any():
        totals = rows.index[labelled][adds_up(rows, labelled)]
        rows, labels = rows.drop(totals), labels.drop(totals)
    if len(labels) > 2 and rows.shape[1] > 1:
        refuse_summary(labels)
    return rows


def row_labels(rows: pd.DataFrame) -> pd.Series:
    """Each row's first cell, or its second if the first is empty; '' for a converted number."""
    first, second = rows.iloc[:, 0], rows.iloc[:, :2].iloc[:, -1]
    texts = (cells.to_numpy() if cells.dtype == object else "" for cells in (first, second))
    return pd.Series(np.where(is_filled(first), *texts), rows.index, dtype=object)


def adds_up(rows: pd.DataFrame, labelled: np.ndarray) -> np.ndarray:
    """For each labelled row, whether half its numbers are sums of its section or of the table."""
    confirmed = np.zeros(labelled.sum(), bool)
    totals = rows[labelled]
    names = [name for name in rows if any(split_unit(cell)[0] for cell in as_text(totals[name]))]
    for decimal in ".," if names else "":
        values = np.column_stack([loose_floats(rows[name], decimal) for name in names])
        running = np.nancumsum(np.where(labelled[:, None], 0, values), axis=0)
        stated, above = values[labelled], running[labelled]
        sums = [above, np.diff(above, axis=0, prepend=0), running[-1]]
        agree = np.any([np.isclose(stated, total, rtol=1e-3) for total in sums], axis=0)
        counted = np.abs(stated) > 0
        confirmed |= (agree & counted).sum(axis=1) >= np.maximum(counted.sum(axis=1) / 2, 1)
        if confirmed.all():
            break
    return confirmed


def refuse_summary(labels: pd.Series) -> None:
    line, label = labels.index[-1], labels.iloc[-1]
    is_rating = label in ("average", "mean")
    if SUMMARY_LABEL.fullmatch(label) and not is_rating and (labels == label).sum() == 1:
        raise ValueError(
            f"Line {line} is labelled {label!r}, but is not the sum of the rows above. Pass "
            f"last_line={labels.index[-2]} to leave it out, or last_line={line} to keep it."
        )
