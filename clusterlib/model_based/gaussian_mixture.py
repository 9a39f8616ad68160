"""A mixture of Gaussians, fitted by expectation-maximisation (EM).

A. P. Dempster, N. M. Laird and D. B. Rubin, "Maximum likelihood from incomplete data via the EM
algorithm", Journal of the Royal Statistical Society B 39(1), 1977. A round takes time n·k·d², or
n·k·d without correlations, and memory n·(k + d). Variances divide by the size, not the size - 1.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats, Integers, TableLike, kernel_ready
from clusterlib.core.estimator import Clusterer, StepRow, with_parameters
from clusterlib.core.memory import require_memory
from clusterlib.core.parameters import (
    check_choice,
    check_cluster_count,
    check_integer,
    check_number,
    random_generator,
)
from clusterlib.core.table import Table
from clusterlib.core.threads import one_blas_thread
from clusterlib.core.ties import TOLERANCE, ties_for_smallest
from clusterlib.core.wording import cluster_name, format_point, numbered, shortened
from clusterlib.model_based.covariances import KINDS, Shape
from clusterlib.model_based.em import Mixture, Run, e_step, expectation_maximisation
from clusterlib.model_based.starts import around, kmeans_starts, single_gaussian
from clusterlib.partitioning.starts import given_start

_ROWS_IN_A_CELL = 24
_TRIES_TO_AVOID_COLLAPSE = 6


class RoundDetails(NamedTuple):
    """A round worked out in full, in the table's own units, with k covariance matrices."""

    before: Mixture
    responsibilities: Floats  # one row for each row of the table
    after: Mixture
    log_likelihood: float  # of `after`


@with_parameters
class GaussianMixture(Clusterer):
    """Model numeric rows as drawn from k Gaussians, and give each row its chance of each.

    No variance falls below a floor, which is tiny and follows the scale of each column. A
    component that shrinks to the floor, on a single row for instance, has *collapsed*: its
    likelihood would grow without bound, and means nothing. Such a fit is kept only if every start
    collapses, and its `bic` is infinite. A direction in which the whole table is flat, such as a
    constant column, is no collapse.

    Parameters
    ----------
    n_components : int
        The number of Gaussians, k.
    covariance_type : "full", "tied", "diag" or "spherical"
        Any ellipse for each component; one ellipse for all; ellipses along the axes; or circles.
        Only "spherical" depends on the units of the columns.
    init : "k-means" or k rows
        "k-means" cuts the standardised table into 4k pieces, and merges those that lose least
        likelihood; every second start is plain k-means. Given means, such as ``X.loc[[1, 3]]``,
        start once, with equal weights and the covariance of the whole table.
    init_variance : float, optional
        Start with this variance in every column instead, as a hand calculation often does.
    n_init : int
        How many starts EM is run from; the most likely fit is kept. If all collapse, more are
        tried, up to six in all.
    max_iter : int
        The most rounds that one start may take.
    tol : float
        Stop once a round adds less than this to the mean log-likelihood of a row.
    random_state : int, Generator or None
        The seed of the k-means starts.

    Attributes
    ----------
    labels_ : array of int
        Each row's most probable component, from 0; the earlier one in a tie.
    responsibilities_ : array
        The probability of each component, in one column each, for each fitted row.
    weights_, means_ : array
        Each component's share of the rows, and its centre.
    covariances_ : array
        Of shape (k, d, d) for "full", (d, d) for "tied", (k, d) for "diag", (k,) for "spherical".
    log_likelihoods_ : array
        The log-likelihood of the table at the start, and after each round.
    collapsed_ : bool
        Whether any component has collapsed.
    n_iter_ : int
        The rounds that the kept start took.
    converged_ : bool
        Whether `tol` stopped the fit, rather than `max_iter`.

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.GaussianMixture(2).fit(cl.datasets.load("old_faithful"))
    >>> model.weights_.round(2).tolist(), model.means_.round(1).tolist()
    ([0.64, 0.36], [[4.3, 80.0], [2.0, 54.5]])
    """

    n_components: int = 2
    _: KW_ONLY
    covariance_type: str = "full"
    init: Any = "k-means"
    init_variance: float | None = None
    n_init: int = 2
    max_iter: int = 300
    tol: float = 1e-5
    random_state: Any = 0

    def _fit(self, table: Table) -> None:
        kind = check_choice("covariance_type", self.covariance_type, KINDS)
        limits = check_integer("max_iter", self.max_iter), check_number("tol", self.tol, at_least=0)
        centred, self._origin = self._centred_coordinates(table, order="F")
        self._columns = columns = kernel_ready(centred.T)
        n_components = check_cluster_count(self.n_components, columns.T, "n_components")
        distinct = [np.unique(column) for column in columns]
        self._shape = shape = Shape.of(kind, distinct)
        require_memory(
            24 * n_components * len(table)
            + 400 * shape.count_parameters(n_components, len(columns)),
            f"A mixture of {n_components:,} Gaussians in {len(columns):,} columns",
            "Use fewer components, covariance_type='diag', or KMeans.",
        )
        with one_blas_thread():
            self._whole = single_gaussian(columns, shape)
            starts = map(self._with_given_variance, self._starts(distinct, n_components))
            runs = (expectation_maximisation(columns, start, shape, *limits) for start in starts)
            self._keep(self._best(runs))

    def _starts(self, distinct: list[Floats], n_components: int) -> Iterator[Mixture]:
        columns, rng = self._columns, random_generator(self.random_state)
        if isinstance(self.init, str):
            check_choice("init", self.init, ["k-means"])
            yield from kmeans_starts(columns, distinct, self._shape, n_components, rng)
        else:
            given = given_start(self.init, self.schema_, n_components, name="n_components")
            yield around(self.schema_.numbers(given) - self._origin, self._whole)

    def _with_given_variance(self, start: Mixture) -> Mixture:
        if self.init_variance is None:
            return start
        variance = check_number("init_variance", self.init_variance, above=0)
        variances = np.full(self.n_features_in_, variance)
        given = np.diag(variances) if self._shape.has_matrices else variances
        covariances, n_flat = self._shape.covariances(given[None], np.ones(1))
        return start._replace(covariances=covariances, n_flat=n_flat)

    def _best(self, runs: Iterator[Run]) -> Run:
        """The most likely run that has not collapsed; if all have, the first."""
        n_init, best = check_integer("n_init", self.n_init), next(runs)
        # A change of unit shifts log-likelihoods, so only their differences can be judged.
        margin = max(self.tol, TOLERANCE) * self._columns.shape[1]
        for n_tried in range(1, max(n_init, _TRIES_TO_AVOID_COLLAPSE)):
            is_sound = not self._has_collapsed(best)
            if (is_sound and n_tried >= n_init) or not (run := next(runs, None)):
                break
            is_likelier = run.log_likelihoods[-1] - best.log_likelihoods[-1] > margin
            if not self._has_collapsed(run) and (is_likelier or not is_sound):
                best = run
        return best

    def _has_collapsed(self, run: Run) -> bool:
        return bool((run.mixtures[-1].n_flat > self._whole.n_flat).any())

    def _keep(self, run: Run) -> None:
        self._mixtures, last = run.mixtures, run.mixtures[-1]
        self.weights_, self.means_ = last.weights.copy(), last.means + self._origin
        usual_layout: Any = {"tied": 0, "spherical": np.s_[:, 0]}.get(self._shape.kind, ...)
        self.covariances_ = last.covariances[usual_layout].copy()
        self.log_likelihoods_, self.n_iter_ = np.array(run.log_likelihoods), len(run.mixtures) - 1
        self.converged_, self.collapsed_ = run.converged, self._has_collapsed(run)
        self.responsibilities_ = run.responsibilities.T
        self.labels_ = most_probable(self.responsibilities_)

    def predict(self, X: TableLike) -> Integers:
        """The most probable component of each row of `X`."""
        return most_probable(self.predict_proba(X))

    def predict_proba(self, X: TableLike) -> Floats:
        """The probability of each component, in one column each, for each row of `X`."""
        return self._expect(X)[0].T

    def score_samples(self, X: TableLike) -> Floats:
        """The log of the mixture's density at each row of `X`."""
        return self._expect(X)[1]

    def score(self, X: TableLike, y: Any = None) -> float:
        """The mean log-likelihood of a row of `X`. Higher is better."""
        return float(self.score_samples(X).mean())

    def bic(self, X: TableLike) -> float:
        """The Bayesian information criterion on `X`. Lower is better; a collapsed fit's is ∞."""
        log_densities = self.score_samples(X)
        n_components, n_columns = self.means_.shape
        n_free = self.means_.size + n_components - 1
        n_free += self._shape.count_parameters(n_components, n_columns)
        penalty = n_free * np.log(len(log_densities))
        return np.inf if self.collapsed_ else float(penalty - 2 * log_densities.sum())

    def _expect(self, X: TableLike) -> tuple[Floats, Floats]:
        table = self._new_rows(X)
        columns = np.subtract(self.schema_.numbers(table).T, self._origin[:, None], order="C")
        with one_blas_thread():
            return e_step(columns, self._mixtures[-1])

    @property
    def points_(self) -> Floats:
        """The fitted rows as coordinates."""
        return self._columns.T + self._origin

    def round_details(self, iteration: int) -> RoundDetails:
        """One round, counted from 1, replayed from the record."""
        iteration = self.chosen_steps(iteration)[0]
        before, after = self._mixtures[iteration - 1 : iteration + 1]
        responsibilities = e_step(self._columns, before)[0].T
        before, after = self._in_full(before), self._in_full(after)
        return RoundDetails(before, responsibilities, after, self.log_likelihoods_[iteration])

    def responsibility_table(self, iteration: int) -> pd.DataFrame:
        """The arithmetic of an E step: each row's weighted density under each component, their
        total, and each component's share of that."""
        before = self._mixtures[self.chosen_steps(iteration)[0] - 1]
        responsibilities, log_densities = e_step(self._columns, before)
        total = np.exp(log_densities)
        columns = numbered("weighted_density", responsibilities * total) | {"total": total}
        columns |= numbered("responsibility", responsibilities)
        return pd.DataFrame(columns, self.row_names_.index)

    def _in_full(self, mixture: Mixture) -> Mixture:
        (n_components, n_columns), matrices = mixture.means.shape, mixture.covariances
        if not self._shape.has_matrices:
            matrices = matrices[:, :, None] * np.eye(n_columns)
        matrices = np.broadcast_to(matrices, (n_components, n_columns, n_columns))
        return mixture._replace(means=mixture.means + self._origin, covariances=matrices)

    def _count_steps(self) -> int:
        return self.n_iter_

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        rows = range(len(self.labels_))
        write: Any = format_point if self.n_features_in_ > 1 else np.ndarray.item
        for iteration in steps:
            shown = e_step(self._columns[:, :_ROWS_IN_A_CELL], self._mixtures[iteration - 1])[0]
            weights, means, matrices, _ = self._in_full(self._mixtures[iteration])
            for label, shares in enumerate(np.char.mod("%.3f", shown)):
                row = {
                    "round": iteration,
                    "cluster": cluster_name(label),
                    "responsibilities": shortened(rows, " ", "rows", shares.item),
                    "size": weights[label] * len(rows),
                    "weight": weights[label],
                    "mean": write(means[label]),
                    "variance": write(matrices[label].diagonal()),
                }
                if self._shape.has_matrices and self.n_features_in_ > 1:
                    above_diagonal = np.triu_indices(self.n_features_in_, 1)
                    row["covariance"] = format_point(matrices[label][above_diagonal])
                yield row | {"log_likelihood": self.log_likelihoods_[iteration]}


def most_probable(probabilities: Floats) -> Integers:
    """The column of each row's largest probability; the earlier one in a tie."""
    return ties_for_smallest(-probabilities).argmax(axis=1)
