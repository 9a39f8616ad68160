"""Gaussian mixtures in pictures."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import AutoLocator

from clusterlib.core.arrays import Floats
from clusterlib.core.ties import first_smallest
from clusterlib.core.wording import cluster_name, format_number, shortened
from clusterlib.model_based.em import Mixture
from clusterlib.model_based.gaussian_mixture import GaussianMixture, most_probable
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import add_legend, draw_centres, draw_points
from clusterlib.plot.style import INK, axes_or_new, colour_of, literal

_MOST_DIVIDED = 12  # rows, whose responsibilities are drawn as bars
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 90)).view(float).reshape(-1, 2)


def frames(model: GaussianMixture, steps: list[int]) -> Iterator[Frame]:
    """Two frames a round: the rows are shared out, then the components follow."""
    plane, table = _plane(model), model.step_table(steps)
    rounds = list(map(model.round_details, steps))
    extent = _extent(plane, [mixture for one in rounds for mixture in (one.before, one.after)])
    for step, (before, shares, after, likelihood) in zip(steps, rounds, strict=True):
        rows, draw = table.loc[[step]], partial(_draw, plane, extent, shares)
        told = _tell_shares(model, shares)
        e_rows, m_rows = rows.iloc[:, :3], rows.drop(columns=["responsibilities", "size"])
        yield Frame(partial(draw, before, f"Round {step}: E step"), e_rows, f"Round {step}: {told}")
        told = (
            f"Round {step}: each component moves to the weighted mean and spread of the rows. The "
            f"log-likelihood goes from {format_number(model.log_likelihoods_[step - 1])} to "
            f"{format_number(likelihood)}."
        ) + " The fit stops." * (step == model.n_iter_)
        yield Frame(partial(draw, after, f"Round {step}: M step"), m_rows, told)


def components(
    model: GaussianMixture, *, title: str | None = None, legend: bool = True, ax: Axes | None = None
) -> Axes:
    """The fitted mixture: bell curves for one column, else ellipses at 1 and 2 deviations."""
    ax, mixture = axes_or_new(ax), model.round_details(model.n_iter_).after
    title = title or f"Log-likelihood {model.log_likelihoods_[-1]:,.1f}"
    plane = _plane(model)
    _draw(plane, _extent(plane, [mixture]), model.responsibilities_, mixture, literal(title), ax)
    if not legend and (drawn := ax.get_legend()):
        drawn.remove()
    return ax


def _plane(model: GaussianMixture) -> Plane:
    return Plane.of_points(model.points_, model.row_names_.index, model.schema_.names)


def _extent(plane: Plane, mixtures: list[Mixture]) -> Floats:
    """The outlines, or the densities, that the axes must hold for frames to share one scale."""
    if mixtures[0].means.shape[1] > 1:
        return np.vstack([outline for one in mixtures for outline in _ellipses(plane, one)])
    # The spike of a collapsed component would flatten every other frame.
    sound = [one for one in mixtures if not one.n_flat.any()] or mixtures
    return np.concatenate([_bells(plane, one)[1].sum(axis=1) for one in sound])


def _draw(
    plane: Plane, extent: Floats, shares: Floats, mixture: Mixture, title: str, ax: Axes
) -> None:
    draw_points(ax, plane, most_probable(shares))
    if mixture.means.shape[1] == 1:
        _draw_bells(ax, plane, mixture, top=1.05 * extent.max())
        if len(shares) <= _MOST_DIVIDED:
            _draw_shares(ax, plane, shares)
    else:
        for dots in ax.collections:  # so that the ellipses stand out
            dots.set_alpha(0.55)
        for outline, width in zip(_ellipses(plane, mixture), cycle((1.0, 0.6))):
            ax.plot(*outline.T, color=INK, lw=width, zorder=4)
        draw_centres(ax, plane.place(mixture.means), "mean")
        ax.update_datalim(extent)
    ax.set_title(title)
    add_legend(ax)


def _bells(plane: Plane, mixture: Mixture) -> tuple[Floats, Floats]:
    """Places along the axis, and each component's weighted density there."""
    x, means = plane.xy[:, 0], mixture.means[:, 0]
    deviations = np.sqrt(mixture.covariances[:, 0, 0])
    margin = np.ptp(x) / 4 or 4 * deviations.max()
    grid = np.union1d(np.linspace(x.min() - margin, x.max() + margin, 300), means)
    peaks = mixture.weights / deviations / np.sqrt(2 * np.pi)
    return grid, peaks * np.exp(-(((grid[:, None] - means) / deviations) ** 2) / 2)


def _draw_bells(ax: Axes, plane: Plane, mixture: Mixture, top: float) -> None:
    grid, bells = _bells(plane, mixture)
    for label, bell in enumerate(bells.T):
        ax.fill_between(grid, bell, color=colour_of(label), alpha=0.15, lw=0)
        ax.plot(grid, bell, color=colour_of(label), zorder=1)
    ax.plot(grid, bells.sum(axis=1), color=INK, lw=1, ls="--", label="mixture")
    ax.yaxis.set_major_locator(AutoLocator())
    ax.set(ylabel="weighted density", xlim=grid[[0, -1]], ylim=(-0.05 * top, top))


def _draw_shares(ax: Axes, plane: Plane, shares: Floats) -> None:
    """Under each row, a bar that is divided as the row is."""
    top, width = ax.get_ylim()[1], np.ptp(ax.get_xlim()) / 30
    heights, base = -0.25 * top * shares, -0.05 * top
    for label, (height, end) in enumerate(zip(heights.T, heights.cumsum(axis=1).T, strict=True)):
        bottom = base + end - height
        ax.bar(plane.xy[:, 0], height, width, bottom, color=colour_of(label), ec="white")
    ax.set(yticks=[tick for tick in ax.get_yticks() if 0 <= tick < top], ylim=(-0.33 * top, top))


def _ellipses(plane: Plane, mixture: Mixture) -> Iterator[Floats]:
    """Each component's outlines at one and at two standard deviations."""
    for mean, covariance in zip(mixture.means, mixture.covariances, strict=True):
        variances, directions = np.linalg.eigh(covariance)
        centre = plane.place(mean[None])
        arms = plane.place(mean + (directions * np.sqrt(variances.clip(0))).T) - centre
        _, lengths, turn = np.linalg.svd(arms, full_matrices=False)
        yield from (centre + radius * (_CIRCLE * lengths) @ turn for radius in (1, 2))


def _tell_shares(model: GaussianMixture, shares: Floats) -> str:
    row = first_smallest(shares.max(axis=1))
    parts = [f"{share:.2f} to {cluster_name(j)}" for j, share in enumerate(shares[row])]
    return (
        "each row is shared among the components by their weighted densities. The most divided is "
        f"row {model.row_names_[row]}: {shortened(parts, ', ', 'components')}."
    )
