"""Compare a computed table with the one that the course prints, or one derived independently.

The stored tables are never edited. ``errata.csv`` lists the course's misprinted cells.
"""

import html
import math
import re
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real

import numpy as np
import pandas as pd

from clusterlib.core.parameters import check_choice
from clusterlib.datasets.tables import FOLDER

SOURCES = {
    "printed": "the table printed in the course",
    "derived": "the independently derived table",
}
FILES = {
    path.stem: path for kind in SOURCES for path in sorted((FOLDER / "course" / kind).glob("*.csv"))
}
NUMBER = re.compile(r"[-+]?\d+(\.(?P<decimals>\d+)|/[1-9]\d*)?")
FLOAT_ERROR = 1e-9
TEXT_ROUNDING = 0.5e-4  # Step tables write a number inside a text cell to four decimals.


@dataclass(frozen=True, repr=False)
class Agreement:
    """A passed check, which shows itself as a sentence and a line for each misprint."""

    n_cells: int
    source: str
    errata: tuple[str, ...]

    def __repr__(self) -> str:
        verdict = f"✓ All {self.n_cells} cells agree with {self.source}"
        if not self.errata:
            return f"{verdict}."
        return "\n".join([f"{verdict}, once its misprints are corrected:", *self.errata])

    def _repr_html_(self) -> str:
        style = "border-left: 4px solid #009e73; padding: 0.3em 0.8em; background: #009e7318"
        text = html.escape(repr(self)).replace("\n", "<br>")
        return f'<div class="cl-check" style="{style}">{text}</div>'


def expected_names() -> list[str]:
    """Return the names that `expected` and `check_table` take."""
    return list(FILES)


def expected(name: str) -> pd.DataFrame:
    """Return a stored result as text, cell for cell as printed, misprints included.

    Examples
    --------
    >>> import clusterlib as cl
    >>> cl.datasets.expected("nominal_distances")["distance"].tolist()
    ['1/3', '3/3']
    """
    table = pd.read_csv(FILES[check_choice("name", name, FILES)], dtype=str, keep_default_na=False)
    return table.set_index(table.columns[0])


def check_table(computed: pd.DataFrame | pd.Series, name: str) -> Agreement:
    """Check every cell of a stored result against a computed table.

    A stored decimal is compared at its printed precision; whole numbers and fractions must be
    exact. Rows must come in the same order.

    Parameters
    ----------
    computed : DataFrame or Series
        A named index counts as a column. Columns that the stored table lacks are ignored.
    name : str
        One of ``datasets.expected_names()``.

    Raises
    ------
    AssertionError
        Naming the first row and column that differ.

    Examples
    --------
    >>> import clusterlib as cl, pandas as pd
    >>> computed = pd.DataFrame({"from": ["c1"], "to": ["c2"], "distance": [2 / 4]})
    >>> cl.check_table(computed, "symmetric_binary")
    ✓ All 3 cells agree with the table printed in the course.
    """
    stored, errata = _corrected(name)
    source = SOURCES[FILES[name].parent.name]
    cells = _cells_like(stored, pd.DataFrame(computed), name)
    for (row, column), cell in np.ndenumerate(stored.to_numpy()):
        if not _agrees(cells[row, column], cell):
            raise AssertionError(
                f"{name}, row {row + 1} ({stored.columns[0]} {stored.iat[row, 0]}), column "
                f"{stored.columns[column]!r}: computed {str(cells[row, column])!r}, "
                f"but {source} has {cell!r}."
            )
    return Agreement(stored.size, source, errata)


def _corrected(name: str) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Return the stored table with its errata applied, and a note on each."""
    table = expected(name)
    errata = pd.read_csv(FOLDER / "course" / "errata.csv", dtype=str)
    notes = []
    for _, row, column, printed, correct in errata[errata["table"] == name].to_numpy():
        table.loc[row, column] = correct
        notes.append(f"{table.index.name} {row}, {column}: printed {printed}, correct {correct}")
    return table.reset_index(), tuple(notes)


def _cells_like(stored: pd.DataFrame, computed: pd.DataFrame, name: str) -> np.ndarray:
    """Return the computed cells in the stored table's layout."""
    levels = [level for level in computed.index.names if level and level not in computed.columns]
    computed = computed.reset_index(levels) if levels else computed
    for column in stored.columns:
        if list(computed.columns).count(column) != 1:
            raise AssertionError(
                f"{name} needs one column {column!r}; the computed table has "
                f"{list(computed.columns)}. An index counts only if it is named."
            )
    if len(computed) != len(stored):
        raise AssertionError(f"{name} has {len(stored)} rows, the computed table {len(computed)}.")
    return computed[stored.columns].to_numpy(dtype=object)


def _agrees(computed: object, stored: str) -> bool:
    if pd.isna(computed) is True:
        return stored == ""
    if isinstance(computed, Real | np.bool_):
        return _number_agrees(float(computed), stored, FLOAT_ERROR)
    words, stored_words = _words(str(computed)), _words(stored)
    return len(words) == len(stored_words) and all(map(_word_agrees, words, stored_words))


def _words(cell: str) -> list[str]:
    """Split a cell into members, coordinates and the bars between clusters."""
    return re.findall(r"\||[^\s|(),]+", cell.replace("−", "-"))


def _word_agrees(word: str, stored: str) -> bool:
    if NUMBER.fullmatch(word):
        return _number_agrees(float(Fraction(word)), stored, TEXT_ROUNDING + FLOAT_ERROR)
    return word == stored


def _number_agrees(value: float, stored: str, tolerance: float) -> bool:
    number = NUMBER.fullmatch(stored)
    if number is None:
        return False
    if number["decimals"]:
        tolerance = 0.5 * 10.0 ** -len(number["decimals"]) + FLOAT_ERROR
    return math.isclose(value, Fraction(stored), rel_tol=0, abs_tol=tolerance)
