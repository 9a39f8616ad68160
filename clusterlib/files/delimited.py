"""A text file as a grid of cells, whose rows are labelled with their line numbers."""

import csv
import io
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

SAMPLE_LINES = 200
# A spreadsheet runs a CSV cell that starts like this, unless an apostrophe is put before it.
FORMULA_START = r"'*[=+\-@\t\r]"
PROTECTED_TEXT = re.compile(rf"^'(?={FORMULA_START})|^=\"(.*)\"$")


class Delimited:
    """Lines of text, split into cells by pandas."""

    def __init__(self, path: Path, encoding: str, separator: str | None) -> None:
        self.text = decode(path, encoding)
        self._bytes = self.text.encode()
        self._sample = self.text[: 2**22].split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
        self.separator = separator or find_separator(self._sample)

    def split(self, **options: Any) -> pd.DataFrame:
        """The cells as `pandas.read_csv` gives them, with no row left out."""
        try:
            sample = csv.reader(self._sample, delimiter=self.separator, skipinitialspace=True)
            return pd.read_csv(
                io.BytesIO(self._bytes),
                sep=self.separator,
                names=range(max(map(len, sample)) + 1),  # Leave room for a trailing separator.
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **options,
            )
        except (pd.errors.ParserError, csv.Error) as error:
            raise ValueError(
                f"The rows do not split evenly at {self.separator!r} ({str(error).strip()}). Close "
                "every quotation mark, and quote cells that hold the separator, or pass separator=."
            ) from error

    def tidied(self, cells: pd.DataFrame, first_line: int = 1) -> pd.DataFrame:
        """Split cells without the spaces around them, labelled with their lines."""
        lines = cells.index + first_line
        for name in cells.select_dtypes(object):
            values = cells[name].to_numpy()
            characters = "".join(values)  # One look at these spares most columns a look at each.
            if "\n" in characters:
                breaks = np.array([value.count("\n") for value in values])
                lines += breaks.cumsum() - breaks
            is_protected = "'" in characters or "=" in characters
            if is_protected or " " in characters or not characters.isprintable():
                tidy = unprotect if is_protected else str.strip
                cells[name] = pd.Series(list(map(tidy, values)), dtype=object)
        return cells.set_axis(lines)


def decode(path: Path, encoding: str) -> str:
    """The file's text, without a byte-order mark."""
    problem = (
        f"{path.name} is not {encoding} text. Name its encoding: encoding='gb18030' (Chinese "
        "Windows), 'cp1252' (Western Windows) or 'utf-16' (Excel's Unicode text)."
    )
    try:
        text = path.read_text(encoding)
    except (UnicodeError, LookupError) as error:
        raise ValueError(problem) from error
    if "\0" in text:  # pandas would cut the cell short there.
        raise ValueError(f"{problem} If the encoding is right, remove the file's NUL characters.")
    return text.removeprefix("\ufeff")


def find_separator(sample: Collection[str]) -> str:
    """A tab, semicolon or bar that splits many lines, unless commas split these lines and more."""
    lines = re.sub(r'"[^"]*"', "quoted", "\n".join(sample)).split("\n")
    lines = [line for line in lines if line.strip(" ")]
    split = {mark: {row for row, line in enumerate(lines) if mark in line} for mark in "\t;|,"}
    usable = [mark for mark in "\t;|" if not split[mark] < split[","]]
    best = max(usable, key=lambda mark: len(split[mark]), default=",")
    return best if len(split[best]) > max(len(lines) / 4, 1) else ","


def unprotect(cell: str) -> str:
    """Undo the two ways to keep a cell as text in a spreadsheet: ``'=1+1`` and ``="007"``."""
    return (PROTECTED_TEXT.sub(r"\1", cell) if cell.startswith(("'", "=")) else cell).strip()
