"""DBSCAN in pictures."""

from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from clusterlib.core.arrays import NOISE, Floats, Integers, TableLike
from clusterlib.core.parameters import check_integer, check_number
from clusterlib.core.wording import format_number
from clusterlib.density.dbscan import DBSCAN
from clusterlib.density.optics import core_distances
from clusterlib.plot.lines import curves
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import (
    add_legend,
    draw_arrow,
    draw_links,
    draw_points,
    point_size,
    ring,
)
from clusterlib.plot.style import ACCENT, GREY, INK, axes_or_new, colour_of, literal
from clusterlib.similarity.space import Space

_MOST_MARKED = 200
_MOST_HOLLOWED = 20_000


def frames(model: DBSCAN, steps: list[int]) -> Iterator[Frame]:
    """One frame for each visit, and a second when the visit founds a cluster."""
    plane, table = Plane.of_space(model.space_), model.step_table(steps)
    for step in steps:
        row = table.loc[[step]]
        visit = partial(_draw_visit, model, plane, step)
        yield Frame(visit, row, f"Step {step}: {_tell_visit(model, step, row.iloc[0])}")
        if row.iloc[0]["outcome"] == "new cluster":
            growth = partial(_draw_growth, model, plane, step)
            yield Frame(growth, row, f"Step {step}: {_tell_growth(model, step, row.iloc[0])}")


def kinds(
    model: DBSCAN,
    *,
    around: Iterable[Hashable] = (),
    arrows: Iterable[Iterable[Hashable]] = (),
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw core points filled, border points hollow and noise as crosses.

    `around` names rows whose neighbourhoods to draw, and `arrows` pairs of rows to join.
    """
    ax, plane, positions = axes_or_new(ax), Plane.of_space(model.space_), model.row_names_.positions
    draw_points(ax, plane, model.labels_, name_of=lambda label: "")
    _hollow(ax, plane, model.kinds_ == "border")
    draw_discs(ax, model.space_, plane.xy[positions("around", around)], model.eps)
    for pair in arrows:
        draw_arrow(ax, *plane.xy[positions("arrows", pair)])
    ax.scatter([], [], color=INK, label="core")
    ax.scatter([], [], color="white", edgecolors=INK, label="border")
    ax.scatter([], [], color=GREY, marker="x", label="noise")
    ax.set_title(literal(title or f"ε = {format_number(model.eps)}, MinPts = {model.min_samples}"))
    add_legend(ax)
    return ax


def k_distance(
    X: TableLike,
    min_samples: int = 5,
    *,
    eps: float | None = None,
    metric: str | None = None,
    p: float = 2,
    asymmetric: Iterable[Hashable] | None = None,
    categorical: Iterable[Hashable] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw, in rising order, the smallest ε at which each row is a core point.

    A good `eps` for `DBSCAN` lies near the knee, where the curve turns upwards.

    Parameters
    ----------
    X : DataFrame or array
    min_samples : int
        MinPts, which counts the row itself.
    eps : float, optional
        A radius to mark.
    metric, p, asymmetric, categorical
        As for `DBSCAN`.
    ax : Axes, optional

    Examples
    --------
    >>> import clusterlib as cl
    >>> cl.plot.k_distance(cl.datasets.load("dbscan_points"), 4, eps=1).get_title()
    'k-distances for MinPts = 4'
    """
    space = Space.of_rows(X, metric, p, asymmetric, categorical)
    if check_integer("min_samples", min_samples) > len(space):
        raise ValueError(f"min_samples={min_samples} exceeds the {len(space)} rows. Lower it.")
    ranks = pd.RangeIndex(1, len(space) + 1, name="rows, from densest to sparsest")
    radii = pd.Series(np.sort(core_distances(space, min_samples)), ranks, name="k-distance")
    ax = curves(radii, title=f"k-distances for MinPts = {min_samples}", ax=ax)
    if eps is not None:
        draw_level(ax, check_number("eps", eps, at_least=0), "ε")
    ax.set_ylim(bottom=0)
    return ax


def draw_level(ax: Axes, height: float, symbol: str) -> None:
    """A dashed line across the axes, with its value."""
    ax.axhline(height, color=INK, linestyle="--", linewidth=1, zorder=4)
    style: Any = {"xytext": (3, 0), "textcoords": "offset points", "va": "center", "size": 9}
    text = f"{symbol} = {format_number(height)}"
    ax.annotate(text, (1, height), xycoords=("axes fraction", "data"), **style)


def draw_discs(ax: Axes, space: Space, centres: Floats, radius: float, colour: str = GREY) -> None:
    """Draw neighbourhoods, if they are discs in the picture."""
    if space.is_euclidean and space.points.shape[1] <= 2 and np.isfinite(radius):
        for centre in centres:
            ax.add_patch(Circle(centre, radius, facecolor=(colour, 0.1), edgecolor=(colour, 0.6)))
        ax.autoscale_view()


def labels_after(model: DBSCAN, step: int) -> Integers:
    """The labels once `step` rows have been visited: -1 for a row that is in no cluster yet."""
    cores, labels = model.core_sample_indices_, model.labels_
    return np.where(np.isin(labels, labels[cores[cores < step]]), labels, NOISE)


def _hollow(ax: Axes, plane: Plane, which: Any) -> None:
    if len(plane.xy) <= _MOST_HOLLOWED:
        size = 0.33 * point_size(len(plane.xy))
        x, y = plane.xy[which].T
        ax.scatter(x, y, s=size, color="white", linewidths=0, zorder=3.5)


def _draw_state(ax: Axes, model: DBSCAN, plane: Plane, labels: Integers, step: int) -> None:
    """The clusters so far, with the points that were passed over as noise for now."""
    draw_points(ax, plane, labels, shown=(labels != NOISE) | (np.arange(len(labels)) < step - 1))
    # Every frame leaves room for any disc, so that the picture stands still.
    if model.space_.is_euclidean and model.space_.points.shape[1] <= 2:
        ax.update_datalim([plane.xy.min(axis=0) - model.eps, plane.xy.max(axis=0) + model.eps])
    ring(ax, plane.xy[step - 1], "this step's point", ACCENT)
    add_legend(ax)


def _draw_visit(model: DBSCAN, plane: Plane, step: int, ax: Axes) -> None:
    _draw_state(ax, model, plane, labels_after(model, step - 1), step)
    neighbours = plane.xy[model.neighbourhood(step)[:_MOST_MARKED]]
    draw_links(ax, np.broadcast_to(plane.xy[step - 1], neighbours.shape), neighbours, color=INK)
    draw_discs(ax, model.space_, plane.xy[[step - 1]], model.eps)
    ax.set_title(literal(f"Step {step}: visit point {model.row_names_[step - 1]}"))


def _draw_growth(model: DBSCAN, plane: Plane, step: int, ax: Axes) -> None:
    _draw_state(ax, model, plane, labels_after(model, step), step)
    label, cores = model.labels_[step - 1], model.core_sample_indices_
    if len(members := cores[model.labels_[cores] == label]) <= _MOST_MARKED:
        draw_discs(ax, model.space_, plane.xy[members], model.eps, colour_of(label))
    ax.set_title(f"Step {step}: grow the cluster from its core points")


def _tell_visit(model: DBSCAN, step: int, row: pd.Series) -> str:
    found = model.row_names_.members(model.neighbourhood(step))
    told = f"the neighbourhood of point {row['point']} is {{{found}}}."
    if row["outcome"] == "already in":
        return f"{told} The point is already in {row['cluster']}."
    if row["outcome"] == "none":
        return f"{told} That is fewer than {model.min_samples} points, so it is noise for now."
    return f"{told} That is at least {model.min_samples} points, so it founds {row['cluster']}."


def _tell_growth(model: DBSCAN, step: int, row: pd.Series) -> str:
    members = np.flatnonzero(model.labels_ == model.labels_[step - 1])
    told = f"{row['cluster']} becomes {{{row['members']}}}."
    if len(indirect := np.setdiff1d(members, model.neighbourhood(step))):
        told += f" Reached through other core points: {model.row_names_.members(indirect)}."
    return told + f" A later cluster also reaches {row['ties']}." * bool(row["ties"])
