"""Describe each cluster in the table's own words and units."""

from collections.abc import Hashable, Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats, TableLike
from clusterlib.core.kinds import Kind
from clusterlib.core.schema import Column
from clusterlib.core.ties import is_at_most
from clusterlib.core.wording import format_cell
from clusterlib.evaluation.contrasts import Groups, Trait

_MOST_TRAITS = 3
_NOTABLE = 0.2


def profile(
    X: TableLike,
    labels: Any,
    *,
    average: str = "median",
    categorical: Iterable[Hashable] | None = None,
) -> pd.DataFrame:
    """Each cluster's size, its typical values, and what sets it apart.

    Give the table as it was before scaling. It may hold columns that the clustering did not see.
    Missing cells are skipped. Noise gets a last line of its own.

    Parameters
    ----------
    X : DataFrame or array
        The rows: numbers, dates, categories and bools.
    labels : array
        Each row's cluster, as numbers or text. -1 or a missing label marks noise.
    average : "median" or "mean"
        The typical value of a number or a date. That of an ordered category is the middle one,
        and that of any other the commonest; of equally common ones, the first in the table.
    categorical : list of column names, optional
        Numeric columns whose values are codes, not amounts.

    Returns
    -------
    DataFrame
        A line for each cluster: its `size`, its `share` of the rows, its typical value in each
        column, and in `sets_it_apart` up to three columns in which it differs most from the other
        rows: those of largest contrast (see `evaluation.contrast_table`), if at least 0.2.

    Examples
    --------
    >>> import clusterlib as cl, pandas as pd
    >>> people = pd.DataFrame({"age": [20, 24, 60, 66], "job": ["cook", "cook", "vet", None]})
    >>> table = cl.profile(people, [0, 0, 1, 1])
    >>> table[["size", "age", "job"]].values.tolist()
    [[2, 22.0, 'cook'], [2, 63.0, 'vet']]
    >>> table.loc[0, "sets_it_apart"]
    'low age (22, overall 42); job = cook (100%, others 0%)'
    """
    groups = Groups(X, labels, average, categorical)
    columns = groups.columns.items()
    typical = {name: column.decode(groups.typical(column)).array for name, column in columns}
    sizes = {"size": groups.sizes, "share": groups.sizes / groups.sizes.sum()}
    last = {"sets_it_apart": _descriptions(groups)}
    return pd.DataFrame(_unlike(typical, sizes) | typical | _unlike(typical, last), groups.names)


def written(column: Column, codes: Any) -> list[str]:
    """Encoded values of a column in words, with as few digits as tell them apart."""
    cells = column.decode(np.asarray(codes, float))
    for digits in range(3, 17):
        texts = [_written(cell, digits) for cell in cells]
        if len(set(texts)) >= min(cells.nunique(), 2):
            break
    return texts


def _written(cell: Any, digits: int) -> str:
    if isinstance(cell, pd.Timestamp):
        return f"{cell:%Y-%m-%d}" if digits == 3 else f"{cell:%Y-%m-%d %H:%M:%S}"
    if isinstance(cell, float) and not np.isnan(cell):
        return f"{cell:,.0f}" if 10 ** (digits - 1) <= abs(cell) < 1e15 else f"{cell:,.{digits}g}"
    return format_cell(cell)


def _descriptions(groups: Groups) -> list[str]:
    traits, descriptions = list(groups.traits()), []

    @cache
    def averages(name: Hashable, average: str | None) -> tuple[Floats, float]:
        column = groups.columns[name]
        return groups.typical(column, average), groups.typical_overall(column, average)

    for group in range(len(groups.names)):
        chosen: dict[Hashable, Trait] = {}
        # Of equal contrasts, what the cluster has is said before what it lacks.
        for trait in sorted(traits, key=lambda trait: _importance(trait, group)):
            if len(chosen) < _MOST_TRAITS and is_at_most(_NOTABLE, abs(trait.contrasts[group])):
                chosen.setdefault(trait.column.name, trait)
        phrases = [_phrase(trait, group, averages) for trait in chosen.values()]
        descriptions.append("; ".join(phrases) or "nothing stands out")
    return descriptions


def _importance(trait: Trait, group: int) -> tuple[float, bool]:
    contrast = trait.contrasts[group]
    return -round(abs(contrast), 10), trait.shares is not None and contrast < 0


def _phrase(trait: Trait, group: int, averages: Any) -> str:
    column, is_more = trait.column, trait.contrasts[group] > 0
    if trait.shares is not None:
        inside, outside = trait.shares[:, group] if is_more else 1 - trait.shares[:, group]
        return f"{trait.name if is_more else trait.opposite} ({inside:.0%}, others {outside:.0%})"
    is_date = column.example is not None and column.decode(np.zeros(1)).dtype.kind == "M"
    word = [["low", "high"], ["early", "late"]][is_date][int(is_more)]
    # Medians can hide a difference, as when most rows hold 0; the means may then show it.
    for average in [None, "mean"] if column.kind is Kind.NUMERIC else [None]:
        own, overall = averages(column.name, average)
        if np.sign(own[group] - overall) == np.sign(trait.contrasts[group]):
            here, everywhere = written(column, [own[group], overall])
            return f"{word} {trait.name} ({'mean ' if average else ''}{here}, overall {everywhere})"
    return f"{word} {trait.name}"


def _unlike(taken: dict[Any, Any], added: dict[str, Any]) -> dict[str, Any]:
    """Our columns give way to the user's."""
    while clashes := taken.keys() & added.keys():
        added = {f"cluster_{name}" if name in clashes else name: v for name, v in added.items()}
    return added
