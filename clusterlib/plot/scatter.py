"""Rows as points, coloured by cluster."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.patheffects import withStroke

from clusterlib.core.arrays import NOISE, Floats, Integers, TableLike
from clusterlib.core.wording import cluster_name, counted, format_cell
from clusterlib.evaluation.labels import Labels
from clusterlib.plot.plane import Plane
from clusterlib.plot.style import (
    GREY,
    INK,
    axes_or_new,
    colour_of,
    legend_below,
    literal,
    marker_of,
)

MOST_NAMED = 40
_MOST_DRAWN = 20_000
_MOST_IN_LEGEND = 10
_LOOKS = 63  # pairs of colour and marker, after which they repeat
HALO = [withStroke(linewidth=2.5, foreground="white")]


def clusters(
    X: TableLike,
    labels: Any = None,
    *,
    centres: TableLike | None = None,
    title: str | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a table's rows as points, with one colour and marker for each cluster.

    One or two numeric columns are drawn as they are. Any other table is standardised, its
    categories one-hot coded, and drawn along its two principal components; a distance matrix is
    drawn as a map. Up to 40 rows are named; of more than 20,000, an even sample is drawn.

    Parameters
    ----------
    X : DataFrame or array
        The rows.
    labels : array, optional
        Each row's cluster, as numbers (-1 is noise) or as text.
    centres : DataFrame or array, optional
        Points to mark with stars, in the units and columns of `X`.
    title : str, optional
    legend : bool
        Whether to name the clusters, when there are ten or fewer.
    ax : Axes, optional

    Examples
    --------
    >>> import clusterlib as cl
    >>> points = cl.datasets.load("kmeans_points")
    >>> cl.plot.clusters(points, cl.KMeans(2).fit_predict(points)).get_title()
    '8 rows in 2 clusters'
    """
    plane = Plane.of_table(X)
    codes, name_of = coded_labels(labels, X)
    ax = axes_or_new(ax)
    draw_points(ax, plane, codes, name_of=name_of)
    if centres is not None:
        draw_centres(ax, plane.place(centres))
    if title is None:
        count = 0 if codes is None else len(set(codes.tolist()) - {NOISE})
        title = counted(len(plane.xy), "row") + (
            f" in {counted(count, 'cluster')}" if count else ""
        )
    ax.set_title(literal(title))
    if legend and codes is not None:
        add_legend(ax)
    return ax


def draw_points(
    ax: Axes,
    plane: Plane,
    labels: Integers | None = None,
    *,
    shown: Any = None,
    name_of: Callable[[int], str] = cluster_name,
) -> None:
    """Draw the rows, named if few. Without labels, or outside the mask `shown`, they are hollow."""
    count = len(plane.xy)
    size = point_size(count)
    is_drawn = np.arange(count) % math.ceil(count / _MOST_DRAWN) == 0
    is_labelled = np.full(count, labels is not None) & (True if shown is None else shown)
    if (is_plain := is_drawn & ~is_labelled).any():
        face = "white" if count <= 200 else GREY
        draw_dots(ax, plane.xy[is_plain], s=size, c=face, edgecolors=GREY, lw=size / 45, zorder=2)
    if labels is not None:
        looks = np.where(labels == NOISE, NOISE, labels % _LOOKS)
        for label in np.unique(looks[is_labelled]).tolist():
            draw_dots(
                ax,
                plane.xy[is_drawn & is_labelled & (looks == label)],
                s=size,
                color=colour_of(label),
                marker=marker_of(label),
                linewidths=max(0.5, size / 40) if label == NOISE else 0,
                label=literal(name_of(label)),
                zorder=2 if label == NOISE else 3,
            )
    if count <= MOST_NAMED:
        name_points(ax, plane.xy, plane.index)
    frame_axes(ax, plane)


def draw_dots(ax: Axes, xy: Floats, **style: Any) -> None:
    """One marker for each row of `xy`."""
    ax.scatter(xy[:, 0], xy[:, 1], **style)


def point_size(count: int) -> float:
    """A marker area that keeps `count` points apart."""
    return float(np.clip(300 / np.sqrt(count), 2, 55))


def frame_axes(ax: Axes, plane: Plane) -> None:
    """Label the axes, and give both one scale unless that would flatten the picture."""
    ax.set(xlabel=literal(plane.axis_names[0]), ylabel=literal(plane.axis_names[1]))
    low, high = np.fmin.reduce(plane.xy), np.fmax.reduce(plane.xy)
    width, height = spans = high - low
    # Room for the names; a margin would not do, as equal scales may take margins away.
    padding = spans * (0.1 if len(plane.xy) <= MOST_NAMED else 0.02)
    ax.update_datalim([low - padding, high + padding])
    ax.margins(0.02)
    if not plane.axis_names[1]:
        ax.set_yticks([])
    elif 0 < max(width, height) < (8 if len(plane.xy) <= MOST_NAMED else 5) * min(width, height):
        ax.set_aspect("equal", adjustable="datalim")


def name_points(ax: Axes, xy: Floats, names: Any) -> None:
    """Write each point's name beside it; points on one spot share a label."""
    spots: dict[Any, list[int]] = {}
    resolution = np.fmax.reduce(xy) - np.fmin.reduce(xy)
    cells = np.round(100 * xy / np.where(resolution > 0, resolution, 1.0))
    for row, cell in enumerate(map(tuple, cells)):
        spots.setdefault(cell, []).append(row)
    # On a line, a name to the right would stand above the next point.
    offset: Any = {"xytext": (5, 4)} if resolution[1] > 0 else {"xytext": (0, 8), "ha": "center"}
    offset["textcoords"] = "offset points"
    for rows in spots.values():
        text = ", ".join(literal(names[row]) for row in rows)
        ax.annotate(text, xy[rows[0]], size=9, color=INK, path_effects=HALO, zorder=6, **offset)


def draw_centres(ax: Axes, xy: Floats, label: str = "centre") -> None:
    """Mark centres with stars in their clusters' colours."""
    colours = [colour_of(cluster) for cluster in range(len(xy))]
    draw_dots(ax, xy, s=190, c=colours, marker="*", edgecolors=INK, linewidths=0.9, zorder=5)
    ax.scatter([], [], s=120, c="white", marker="*", edgecolors=INK, label=label)


def draw_links(ax: Axes, starts: Floats, ends: Floats, **style: Any) -> None:
    """Join each start to its end with a line, behind the points."""
    style = {"color": GREY, "linewidth": 0.8, "zorder": 1, **style}
    ax.add_collection(LineCollection(np.stack([starts, ends], axis=1).tolist(), **style))


def draw_arrow(ax: Axes, start: Any, end: Any, **style: Any) -> None:
    """An arrow that stops just short of the markers at its ends."""
    style = {"arrowstyle": "-|>", "color": INK, "shrinkA": 4, "shrinkB": 5} | style
    ax.annotate("", end, start, arrowprops=style, zorder=4)


def ring(ax: Axes, xy: Floats, label: str | None = None, colour: str = INK) -> None:
    """Ring the points that a step is about."""
    style: Any = {"facecolors": "none", "edgecolors": colour, "linewidths": 1.3, "zorder": 5}
    draw_dots(ax, np.atleast_2d(xy), s=210, label=label, **style)


def add_legend(ax: Axes) -> None:
    """A legend under the axes, with markers of a legible size, unless it would be too long."""
    names = ax.get_legend_handles_labels()[1]
    if 0 < len(names) <= _MOST_IN_LEGEND + 2:
        room = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi  # inches
        n_rows = np.ceil(sum(0.38 + 0.062 * len(name) for name in names) / (room + 0.45))
        for handle in legend_below(ax, columns=int(np.ceil(len(names) / n_rows))).legend_handles:
            if isinstance(handle, PathCollection):
                handle.set_sizes(np.clip(handle.get_sizes()[:1], 30, 90))


def coded_labels(labels: Any, X: TableLike) -> tuple[Integers | None, Callable[[int], str]]:
    """Labels as cluster numbers, and the name of each number."""
    if labels is None:
        return None, cluster_name
    codes, names = Labels.of_clusters(labels, X)
    if names.dtype.kind in "iu" and len(names) and 0 <= names[0] <= names[-1] < _LOOKS:
        codes = np.append(names, NOISE)[codes]
        return codes, lambda label: "noise" if label == NOISE else f"cluster {label}"
    return codes, lambda label: "noise" if label == NOISE else format_cell(names[label])
