"""Try an estimator with several numbers of clusters, and pick one by a stated rule."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Integers, TableLike
from clusterlib.core.parameters import check_choice, random_generator
from clusterlib.core.progress import progress
from clusterlib.core.table import as_table
from clusterlib.core.wording import counted
from clusterlib.evaluation.criteria import CRITERIA
from clusterlib.evaluation.refitting import Task, check_k_values
from clusterlib.evaluation.resampling import gap_statistic, stability_score
from clusterlib.evaluation.scores import Judge

_BY_RESAMPLING = ("gap", "stability")
_USUAL_LAST_K = 10
_POOR_SILHOUETTE, _WEAK_SILHOUETTE = 0.25, 0.5


@dataclass(frozen=True, eq=False, repr=False)
class KChoice:
    """What `choose_k` found.

    Attributes
    ----------
    best_k : int
        The pick of `criterion`.
    table : DataFrame
        The scores of each k. `cost` is the SSE under Euclidean distance, and otherwise what the
        method minimises. `smallest` is the size of the smallest cluster. A score that is
        undefined, such as the silhouette of one cluster, is NaN.
    picks : dict
        The k that each criterion picks.
    labels : dict
        The labels found with each k.
    criterion, metric : str
        What decided, and the distance that the clusters were judged by.
    n_unjudged : int
        0, unless some rows have no column in common and so no distance. The silhouette then
        leaves out this many rows: those that lack half their cells or more.
    """

    best_k: int
    table: pd.DataFrame
    picks: dict[str, int]
    labels: dict[int, Integers]
    criterion: str
    metric: str
    n_unjudged: int

    @property
    def verdict(self) -> str:
        """The choice and its rule in words, with any reason for doubt."""
        text = f"best_k = {self.best_k}: {CRITERIA[self.criterion].rule}"
        text += f" ({self.metric} distance)." if self.criterion == "silhouette" else "."
        silhouette = self.table.loc[self.best_k, "silhouette"]
        if silhouette < _POOR_SILHOUETTE:
            text += f" With a silhouette under {_POOR_SILHOUETTE}, the clusters overlap heavily."
        elif silhouette < _WEAK_SILHOUETTE and self.criterion == "silhouette":
            text += f" A silhouette under {_WEAK_SILHOUETTE} is weak evidence of separate groups."
        if self.best_k == self.table.index[-1]:
            text += " It is the largest k tried, so a larger one may be better."
        if (share := self.table.loc[self.best_k, "share_clustered"]) < 1:
            text += f" The scores leave out the {1 - share:.1%} of rows that are noise."
        if self.n_unjudged:
            rows = counted(self.n_unjudged, "row")
            text += f" The silhouette leaves out {rows} with too many gaps."
        return text

    def __repr__(self) -> str:
        return f"{self.table}\n{self.verdict}"

    def _repr_html_(self) -> str:
        return f"{self.table._repr_html_()}<p>{html.escape(self.verdict)}</p>"


def choose_k(
    estimator: Any,
    X: TableLike,
    k_values: Iterable[int] | None = None,
    *,
    criterion: str = "auto",
    also: Iterable[str] = (),
    metric: str | None = None,
    random_state: Any = 0,
    **fit_params: Any,
) -> KChoice:
    """Cluster the rows once for each k, score every result, and pick `best_k`.

    A mixture that has collapsed never wins, nor does a fit that ends with more than k clusters.
    Above 10,000 rows the silhouette is the mean of the exact silhouettes of a sample of 2,000 rows
    or more.

    Parameters
    ----------
    estimator : an estimator with `n_clusters` or `n_components`, or a Pipeline that ends in one
        It is copied, not changed. A Pipeline is judged on the rows that its last step sees.
    X : DataFrame or array
    k_values : iterable of int, optional
        The numbers of clusters to try. Only "bic" and "gap" can pick 1, and "elbow" looks between
        the first and the last. By default up to 10, or as many as a short table allows.
    criterion : str
        "auto" is "bic" for a mixture and "silhouette" for any other method. Also "elbow",
        "stability" and, under Euclidean distance, "calinski_harabasz", "davies_bouldin" and "gap".
    also : list of str
        "gap", "stability" or both, to add them to the table. They take 20 and 10 more fits for
        each k, of at most 2,000 and 5,000 rows.
    metric : str, optional
        The distance to judge by. By default the estimator's own: matching for `KModes`, Gower for
        `KPrototypes` and `KSummary`, Gower on categories and items for `ROCK`, and Euclidean for a
        method that needs numbers.
    random_state : int, Generator or None
        The seed of the samples. The estimator keeps its own.
    **fit_params
        Passed to `fit`, as `must_link` is to `ConstrainedKMeans`.

    Examples
    --------
    >>> import clusterlib as cl
    >>> choice = cl.choose_k(cl.KMeans(), [[0], [1], [10], [11], [20], [21]], [2, 3, 4])
    >>> choice.verdict
    'best_k = 3: the highest mean silhouette (euclidean distance).'
    """
    task = Task.of(estimator, X)
    if check_choice("criterion", criterion, ["auto", *CRITERIA]) == "auto":
        criterion = "bic" if hasattr(task.estimator, "bic") else "silhouette"
    ks = check_k_values(_usual_k_values(task, criterion) if k_values is None else k_values)
    listed = [also] if isinstance(also, str) else also
    wanted = {criterion, *(check_choice("also", name, _BY_RESAMPLING) for name in listed)}
    if fit_params and wanted.intersection(_BY_RESAMPLING):
        raise ValueError(
            f"The gap and stability cluster other rows, to which {list(fit_params)} do not apply. "
            "Use another criterion."
        )
    seed = int(random_generator(random_state).integers(2**32))  # the same samples for each k
    judge, labels, rows = None, {}, {}
    for k, model, found in task.fit_each(ks, **fit_params):
        judge = judge or Judge.of(model, task.X, metric)
        labels[k], rows[k] = found, judge.scores(model, found, seed)
    assert judge is not None
    table = pd.DataFrame.from_dict(rows, orient="index").sort_index().rename_axis("k")
    table = _with_resampling(table, task, wanted, seed)
    picks, labels = _picks(table, criterion, task.n_rows), dict(sorted(labels.items()))
    n_unjudged = task.n_rows - len(judge.space)
    return KChoice(picks[criterion], table, picks, labels, criterion, judge.space.name, n_unjudged)


def _usual_k_values(task: Task, criterion: str) -> range:
    first = 1 if criterion in ("bic", "gap", "elbow") else 2
    n_distinct = len(as_table(task.X).frame.drop_duplicates())
    return range(first, max(first, min(_USUAL_LAST_K, n_distinct, task.n_rows - 1)) + 1)


def _with_resampling(table: pd.DataFrame, task: Task, wanted: set[str], seed: int) -> pd.DataFrame:
    if "gap" in wanted:
        gaps = gap_statistic(task.estimator, task.X, table.index, random_state=seed)
        table = table.join(gaps[["gap", "gap_error"]])
    if "stability" in wanted:
        stabilities = [  # one cluster agrees with itself whatever the rows
            stability_score(task.with_k(k).estimator, task.X, random_state=seed)
            if k > 1
            else np.nan
            for k in progress(table.index.tolist(), "values of k")
        ]
        table = table.assign(stability=stabilities)
    return table


def _picks(table: pd.DataFrame, criterion: str, n_rows: int) -> dict[str, int]:
    is_collapsed = table.get("collapsed", False)
    sound = table[~((table["clusters"] > table.index) | is_collapsed)]
    grouped = sound[sound.index < n_rows]  # a cluster for each row fits perfectly and says nothing
    picks = {name: k for name, rule in CRITERIA.items() if (k := rule.best_k(grouped)) is not None}
    if criterion in picks:
        return picks
    if np.all(is_collapsed):
        raise ValueError("Every fit has a collapsed component. Try smaller k_values, from 1 up.")
    if sound.empty:
        raise ValueError(
            f"The method stops at {table['clusters'].min()} clusters or more, above k_values. "
            "Raise them, or change its other parameters."
        )
    raise ValueError(
        f"criterion={criterion!r} picks none of k_values={table.index.tolist()} for this method "
        "and table. Try more values of k" + (f", or one of {list(picks)}." if picks else ".")
    )
