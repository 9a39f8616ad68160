"""Judge a method by running it again: on rows with no clusters, and on parts of the real rows.

R. Tibshirani, G. Walther and T. Hastie, "Estimating the number of clusters in a data set via the
gap statistic", Journal of the Royal Statistical Society B 63(2), 2001. A. Ben-Hur, A. Elisseeff
and I. Guyon, "A stability based method for discovering structure in clustered data", Pacific
Symposium on Biocomputing 7, 2002.
"""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.core.arrays import NOISE, Floats, TableLike, central_value
from clusterlib.core.parameters import check_integer, check_number, random_generator
from clusterlib.core.progress import progress
from clusterlib.evaluation.clustering import coordinates_of
from clusterlib.evaluation.external import adjusted_rand_score
from clusterlib.evaluation.refitting import Task, check_k_values, metric_options
from clusterlib.evaluation.squares import sums_of_squares


def gap_statistic(
    estimator: Any,
    X: TableLike,
    k_values: Iterable[int] = range(1, 11),
    *,
    n_references: int = 20,
    sample_size: int | None = 2000,
    random_state: Any = 0,
) -> pd.DataFrame:
    """For each k, how far the log of the SSE lies below that of rows with no clusters.

    The reference rows are uniform in a box along the principal axes of `X`. The columns are
    `log_sse`, its `expected` value on the references, their difference `gap`, and `gap_error`,
    which is their standard deviation (divisor B) times √(1 + 1/B).
    ``choose_k(..., criterion="gap")`` picks k from them.

    Parameters
    ----------
    estimator : an estimator for numeric rows that takes k, or a Pipeline that ends in one
    X : DataFrame or array
    k_values : iterable of int
    n_references : int
        B, the number of reference tables. Each is clustered once for each k.
    sample_size : int or None
        A longer table is judged on this many rows, drawn at random.
    random_state : int, Generator or None

    Examples
    --------
    >>> import clusterlib as cl
    >>> X = cl.datasets.make("blobs", n_rows=30)[["x", "y"]]
    >>> int(gap_statistic(cl.KMeans(n_init=1), X, [1, 2, 3], n_references=3)["gap"].idxmax())
    3
    """
    rng, ks = random_generator(random_state), check_k_values(k_values)
    count = check_integer("n_references", n_references, at_least=2)
    task = Task.of(estimator, X).sample(sample_size, rng)
    if (metric := metric_options(task.estimator).get("metric", "euclidean")) != "euclidean":
        raise ValueError(
            f"The gap statistic needs Euclidean distance, not metric={metric!r}. Use the "
            "silhouette or stability."
        )
    points = coordinates_of(task.X, "the gap statistic")
    observed = _log_sse(task, ks)
    references = [
        _log_sse(Task(task.estimator, _uniform_like(points, rng)), ks)
        for _ in progress(range(count), "reference tables")
    ]
    if not np.isfinite(references).all():
        raise ValueError(f"The gap needs an SSE above 0, which k={ks[-1]} has not. Lower k_values.")
    expected = np.mean(references, axis=0)
    error = np.std(references, axis=0) * (1 + 1 / count) ** 0.5
    columns = {"log_sse": observed, "expected": expected, "gap": expected - observed}
    return pd.DataFrame(columns | {"gap_error": error}, pd.Index(ks, name="k"))


def stability_score(
    estimator: Any,
    X: TableLike,
    *,
    n_resamples: int = 10,
    share: float = 0.8,
    sample_size: int | None = 5000,
    random_state: Any = 0,
) -> float:
    """How well clusterings of different parts of the table agree. 1 is best.

    It is the mean adjusted Rand index between every two parts, on the rows that they share. It
    needs no distance, so it serves every estimator. A part's density is `share` times the table's.

    Parameters
    ----------
    estimator : any clustering estimator, or a Pipeline that ends in one
    X : DataFrame or array
    n_resamples : int
        How many parts to cluster.
    share : float
        The share of the rows in each part, above a half and below 1.
    sample_size : int or None
        For a method that takes k, a longer table is judged on this many rows, drawn at random.
        Other methods get every row, since their parameters depend on the density.
    random_state : int, Generator or None

    Examples
    --------
    >>> import clusterlib as cl
    >>> stability_score(cl.KMeans(2), [[0], [1], [2], [10], [11], [12]])
    1.0
    """
    rng, task = random_generator(random_state), Task.of(estimator, X)
    count = check_integer("n_resamples", n_resamples, at_least=2)
    share = check_number("share", share, above=0.5, below=1)
    task = task.sample(sample_size, rng) if task.k_name else task
    n_rows, parts = task.n_rows, []
    if (size := int(share * n_rows)) * 2 < n_rows + 2:
        raise ValueError(
            f"Two parts of {size} of the {n_rows} rows may share no pair of rows. Raise share, or "
            "give more rows."
        )
    for _ in progress(range(count), "resamples"):
        rows = np.sort(rng.choice(n_rows, size, replace=False))
        parts.append(pd.Series(task.on(rows).fit()[1], rows))
    if all((part == NOISE).all() for part in parts):
        raise ValueError("The estimator marks every row as noise. Try other parameters.")
    shared = (first.align(second, join="inner") for first, second in combinations(parts, 2))
    return float(np.mean([adjusted_rand_score(*pair) for pair in shared]))


def _log_sse(task: Task, k_values: list[int]) -> Floats:
    errors = [sums_of_squares(task.X, labels)["within"] for *_, labels in task.fit_each(k_values)]
    with np.errstate(divide="ignore"):
        return np.log(errors[::-1])


def _uniform_like(points: Floats, rng: np.random.Generator) -> Floats:
    centred = points - central_value(points)
    centred -= centred.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh
    turned = centred @ axes.T
    return (rng.random(turned.shape) * np.ptp(turned, axis=0)) @ axes
