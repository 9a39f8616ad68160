"""Columns of words, and the words that stand for a missing cell or for yes and no."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from clusterlib.files.dates import DATE
from clusterlib.files.numbers import INEXACT, split_unit

BLANKS = ["", "#N/A"]
# These mean "missing" among numbers, dates or yes and no. Among words they are words.
GAP_WORDS = ("NA", "N/A", "n.a.", "NaN", "NaT", "<NA>", "Null", "\\N", "--", *"-–—?.")
GAPS = {form for word in GAP_WORDS for form in (word, word.lower(), word.upper())}
TRUTH_WORDS = [
    *(("true", "false"), ("yes", "no"), ("y", "n"), ("是", "否")),
    *(("wahr", "falsch"), ("ja", "nein"), ("oui", "non")),
]
SURE_TRUTH_WORDS = {"true", "false", "yes"}  # Alone, NO may be Norway and N north.
SAMPLE_CELLS, MANY_WORDS = 1000, 50


def word_for_true(values: list[str]) -> str | None:
    """The word for yes, if every value is a word for yes or no."""
    words = {value.lower() for value in values[:20]}
    for pair in TRUTH_WORDS:
        if words == set(pair) or words <= set(pair) & SURE_TRUTH_WORDS:
            return pair[0] if all(value.lower() in pair for value in values) else None
    return None


def plainly_words(cells: pd.Series) -> bool:
    """Whether a sample shows many words and few numbers or dates, which spares a look at all."""
    if len(cells) < SAMPLE_CELLS:
        return False
    sample = list(filter(None, np.random.default_rng(0).choice(cells.to_numpy(), SAMPLE_CELLS)))
    words = [
        cell
        for cell in sample
        if not (split_unit(cell)[0] or INEXACT.fullmatch(cell) or DATE.fullmatch(cell))
    ]
    return len(set(words)) >= MANY_WORDS and len(words) > 0.75 * len(sample)


def as_words(cells: np.ndarray, missing: Collection[str]) -> pd.Series:
    is_blank = pd.Series(cells, dtype=object, copy=False).isin([*BLANKS, *missing]).to_numpy()
    return pd.Series(np.where(is_blank, np.nan, cells), dtype=float if is_blank.all() else None)
