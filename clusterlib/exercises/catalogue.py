"""The kinds of exercise, and the two ways to get one: from a seed, or from your own data."""

import inspect
from collections.abc import Mapping
from typing import Any

import pandas as pd

from clusterlib.core.parameters import check_choice, check_integer
from clusterlib.core.table import as_table
from clusterlib.exercises.agnes import AGNESExercise
from clusterlib.exercises.birch import BIRCHExercise
from clusterlib.exercises.clique import CLIQUEExercise
from clusterlib.exercises.dbscan import DBSCANExercise
from clusterlib.exercises.diana import DIANAExercise
from clusterlib.exercises.dice import Dice, lettered
from clusterlib.exercises.em import EMExercise
from clusterlib.exercises.evaluating import PurityExercise, SilhouetteExercise
from clusterlib.exercises.exercise import Exercise
from clusterlib.exercises.kmeans import KMeansExercise
from clusterlib.exercises.kmodes import KModesExercise
from clusterlib.exercises.measuring import Measuring
from clusterlib.exercises.optics import OPTICSExercise
from clusterlib.exercises.pam import PAMExercise
from clusterlib.exercises.reading import plain
from clusterlib.exercises.snn import SNNExercise
from clusterlib.exercises.standardizing import Standardizing

_CLASSES: dict[str, Any] = {
    "standardize": Standardizing,
    "distance": Measuring,
    "kmeans": KMeansExercise,
    "kmodes": KModesExercise,
    "pam": PAMExercise,
    "agnes": AGNESExercise,
    "diana": DIANAExercise,
    "birch": BIRCHExercise,
    "dbscan": DBSCANExercise,
    "optics": OPTICSExercise,
    "clique": CLIQUEExercise,
    "snn": SNNExercise,
    "em": EMExercise,
    "silhouette": SilhouetteExercise,
    "purity": PurityExercise,
}
_MOST_COLUMNS = 30

KINDS = tuple(_CLASSES)
FORMS = {kind: made.forms for kind, made in _CLASSES.items() if made.forms}


def generate(kind: str, seed: int = 0, *, form: str | None = None) -> Exercise:
    """A problem for ten minutes on paper, with tidy numbers and no tie that changes the answer.

    Parameters
    ----------
    kind : str
        One of `KINDS`.
    seed : int
        Any whole number from 0. It gives the same problem on every machine.
    form : str, optional
        One of ``FORMS[kind]``, such as AGNES's linkage. By default the seed chooses.

    Examples
    --------
    >>> import clusterlib as cl
    >>> exercise = cl.exercises.generate("agnes", 1, form="single")
    >>> exercise.check(exercise.answer)
    Right.
    """
    made = _CLASSES[check_choice("kind", kind, KINDS)]
    dice = Dice(check_integer("seed", seed, at_least=0))
    if form is not None and not made.forms:
        raise ValueError(f"form is for the kinds {', '.join(FORMS)}. Leave it out for {kind!r}.")
    drawn = dice.pick(made.forms or [None])
    form = drawn if form is None else check_choice("form", form, made.forms)
    while (exercise := made._draw(dice, form)) is None or exercise._has_ties():
        pass
    return exercise


def homework(kind: str, data: Any, **settings: Any) -> Exercise:
    """Your own problem, with the same worked solution and checker. It may have ties.

    Parameters
    ----------
    kind : str
        One of `KINDS`.
    data : DataFrame, dict or list
        A table; a dict such as ``{"A": (1, 2), "B": (3, 1)}``; or a list of rows or of single
        values, which are then called A, B, C, ... Most kinds take up to 20 rows.
    **settings
        Named as in the method's estimator, such as ``eps`` and ``min_samples``. ``init`` takes row
        names, or the centres themselves. The book's practice page lists them for each kind.

    Examples
    --------
    >>> import clusterlib as cl
    >>> exercise = cl.exercises.homework("kmeans", [4, 10, 7, 3, 5], init=["A", "B"])
    >>> exercise.answer, exercise.check("A D E | B C")
    ('A C D E | B', Right.)
    """
    made = _CLASSES[check_choice("kind", kind, KINDS)]
    signature = inspect.signature(made)
    try:
        signature.bind(data, **settings)
    except TypeError as error:
        taken = ", ".join(list(signature.parameters)[1:]) or "no settings"
        raise ValueError(f"A {kind} problem takes {taken}; the call is wrong: {error}.") from None
    table = _own_table(data, made.most_rows, settings.get("metric") == "precomputed")
    return made(table, **settings)


def _own_table(data: Any, most_rows: int, is_matrix: bool) -> pd.DataFrame:
    rows = list(data.values()) if isinstance(data, Mapping) else data
    is_labelled = isinstance(data, pd.DataFrame | pd.Series)
    if not is_labelled and pd.api.types.is_list_like(rows):
        rows = [[row] if pd.api.types.is_scalar(row) else row for row in rows]
    table = as_table(rows).frame
    if not 2 <= len(table) <= most_rows or table.shape[1] > _MOST_COLUMNS:
        raise ValueError(
            f"A problem for paper has 2 to {most_rows} rows and at most {_MOST_COLUMNS} columns, "
            f"not the shape {table.shape}. For more, fit the method and read its step_table()."
        )
    if not is_labelled:
        table = table.set_axis(list(data)) if isinstance(data, Mapping) else lettered(table)
        width = table.shape[1]
        numbered = [f"column {number}" for number in range(1, width + 1)]
        table.columns = list("xyz"[:width]) if width <= 3 else numbered
        if is_matrix and width == len(table):
            table.columns = table.index
    if len({plain(str(name)) for name in table.index} - {""}) < len(table):
        raise ValueError("Each row needs a name of its own. Rename the blank or repeated ones.")
    return table.copy()
