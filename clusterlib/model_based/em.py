"""The E step, the M step, and the loop that takes them in turn.

The table is held column by column, and responsibilities have one row for each component.
"""

from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.progress import progress
from clusterlib.model_based.blocks import in_cached_blocks
from clusterlib.model_based.covariances import Shape, whitening
from clusterlib.model_based.offsets import squared_deviations, weighted_scatter

_TINY = float(np.finfo(float).tiny)
_FARTHEST = 1e300  # squared standard deviations; infinity would make 0/0 of a responsibility


class Mixture(NamedTuple):
    """The parameters of k Gaussian components."""

    weights: Floats
    means: Floats
    covariances: Floats  # a single one if all the components share it
    n_flat: Integers  # the directions in which each covariance rests on the floor


class Run(NamedTuple):
    """The mixture at the start and after each round, with its log-likelihood."""

    mixtures: list[Mixture]
    log_likelihoods: list[float]
    responsibilities: Floats  # under the last mixture
    converged: bool


def expectation_maximisation(
    columns: Floats, mixture: Mixture, shape: Shape, max_iter: int, tol: float
) -> Run:
    """Improve a mixture until a round adds less than `tol` to the log-likelihood of a row."""
    responsibilities, log_densities = e_step(columns, mixture)
    mixtures, log_likelihoods = [mixture], [log_densities.sum()]
    for _ in progress(range(max_iter), "EM rounds"):
        mixture = m_step(columns, responsibilities, shape)
        responsibilities, log_densities = e_step(columns, mixture)
        mixtures.append(mixture)
        log_likelihoods.append(log_densities.sum())
        gain = log_likelihoods[-1] - log_likelihoods[-2]
        if abs(gain) < tol * len(log_densities):
            return Run(mixtures, log_likelihoods, responsibilities, converged=True)
    return Run(mixtures, log_likelihoods, responsibilities, converged=False)


def e_step(columns: Floats, mixture: Mixture) -> tuple[Floats, Floats]:
    """Each component's responsibility for each row, and the log of the mixture's density there."""
    (n_columns, n_rows), means = columns.shape, mixture.means
    factors, log_factors = whitening(mixture.covariances)  # in one column, 1 / σ and its log
    log_peaks = np.log(mixture.weights) + log_factors - n_columns / 2 * np.log(2 * np.pi)
    responsibilities, log_densities = np.empty((len(means), n_rows)), np.empty(n_rows)

    def share_out(rows: slice) -> float:
        squares = squared_deviations(columns, rows, means, factors)  # ((x - m) / σ)²
        logs = log_peaks[:, None] - np.minimum(squares, _FARTHEST) / 2  # of the weighted densities
        largest = logs.max(axis=0)
        shares = np.exp(logs - largest)  # relative to the largest, so that not all underflow
        total = shares.sum(axis=0)
        responsibilities[:, rows] = shares / total
        log_densities[rows] = largest + np.log(total)
        return 0.0  # these blocks have nothing to add up

    in_cached_blocks(share_out, columns, len(means), has_matrices=factors.ndim == 3)
    return responsibilities, log_densities


def m_step(columns: Floats, responsibilities: Floats, shape: Shape) -> Mixture:
    """The most likely mixture, when each row counts in each component by its responsibility."""
    sizes = responsibilities.sum(axis=1) + _TINY  # never 0, as we divide by them

    def weighted_sum(rows: slice) -> Floats:  # Σ r x
        return responsibilities[:, rows] @ columns[:, rows].T

    def scatter(rows: slice) -> Floats:  # Σ r (x - m)²
        return weighted_scatter(columns, rows, responsibilities, means, shape)

    weights = sizes / sizes.sum()
    means = in_cached_blocks(weighted_sum, columns, len(sizes), has_matrices=False) / sizes[:, None]
    scatters = in_cached_blocks(scatter, columns, len(sizes), shape.has_matrices)
    covariances, n_flat = shape.covariances(scatters, sizes)  # each scatter over its size
    return Mixture(weights, means, covariances, n_flat)
