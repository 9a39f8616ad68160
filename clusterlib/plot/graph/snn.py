"""Shared nearest neighbours in pictures."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from clusterlib.core.arrays import NOISE, Integers
from clusterlib.core.wording import counted
from clusterlib.graph.lists import listed_pairs
from clusterlib.graph.shared import SharedNeighbourClusterer
from clusterlib.plot.graph.edges import draw_edges, size_for
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import MOST_NAMED, add_legend, draw_points, ring
from clusterlib.plot.style import ACCENT, GREY, axes_or_new, colour_of, literal

_KINDS = {
    "core": "it is a core point",
    "border": "a link to a core makes it a border point",
    "noise": "it is noise",
}


def frames(model: SharedNeighbourClusterer, steps: list[int]) -> Iterator[Frame]:
    """A frame for each row's links; after the last row, the clusters."""
    plane, table = Plane.of_space(model.space_), model.step_table(steps)
    frame = partial(Frame, size=size_for(plane))
    for step in steps:
        draw = partial(_draw_step, plane, model, step - 1)
        yield frame(draw, table.loc[[step]], _tell_step(model, step - 1, table.loc[step]))
    if steps[-1] == len(model.labels_):
        told = f"The links leave these clusters: {model.row_names_.partition(model.labels_)}."
        told = told if model.labels_.max() > NOISE else "Every row is noise."
        counts = {"clusters": model.labels_.max() + 1, "noise": np.sum(model.labels_ == NOISE)}
        result = pd.DataFrame(counts, pd.Index(["end"], name="step"))
        yield frame(partial(_draw_result, plane, model), result, told)


def links(
    model: SharedNeighbourClusterer, *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """The clusters of `SNN` or `JarvisPatrick`, on the links that share enough neighbours."""
    plane = Plane.of_space(model.space_)
    ax = axes_or_new(ax, size_for(plane))
    _draw_result(plane, model, ax)
    if title is not None:
        ax.set_title(literal(title))
    return ax


def pair(
    model: SharedNeighbourClusterer, first: Any, second: Any, *, ax: Axes | None = None
) -> Axes:
    """Two rows, given by name, each joined to its neighbours; those they share are ringed."""
    plane, graph = Plane.of_space(model.space_), model.graph_
    ax, rows = axes_or_new(ax, size_for(plane)), model.row_names_.positions("pair", [first, second])
    draw_points(ax, plane)
    lists = [_list_of(model, row) for row in rows]
    for label, (row, listed) in enumerate(zip(rows, lists, strict=True)):
        look: Any = {"color": colour_of(label), "linewidth": 1.5, "linestyle": ("-", "--")[label]}
        name = f"list of {literal(model.row_names_[row])}"
        draw_edges(ax, plane, _spokes(row, listed), label=name, **look)
        ax.scatter(plane.xy[row, 0], plane.xy[row, 1], s=60, color=colour_of(label), zorder=4)
    if len(shared := np.intersect1d(lists[0], lists[1])):
        ring(ax, plane.xy[shared], "shared")
    is_mutual = np.isin(graph.points.first_rows[graph.points.of_row[rows]], lists).all()
    ax.set_title(f"Similarity {len(shared)}" if is_mutual else "Not mutual: similarity 0")
    add_legend(ax)
    return ax


def _draw_step(plane: Plane, model: SharedNeighbourClusterer, row: int, ax: Axes) -> None:
    graph, found = model.graph_, _link_rows(model)
    linked = graph.points.first_rows[model.linked(graph.points.of_row[row])]
    unlinked = np.setdiff1d(_list_of(model, row), linked)
    draw_points(ax, plane)
    draw_edges(ax, plane, found[found[:, 0] < row], color=GREY, label="earlier link")
    draw_edges(ax, plane, _spokes(row, linked), color=ACCENT, linewidth=2.2, label="link")
    draw_edges(ax, plane, _spokes(row, unlinked), color=ACCENT, linestyle=":", label="only listed")
    ring(ax, plane.xy[row])
    ax.set_title(f"The neighbours of {literal(model.row_names_[row])}")
    add_legend(ax)


def _draw_result(plane: Plane, model: SharedNeighbourClusterer, ax: Axes) -> None:
    draw_points(ax, plane, model.labels_)
    draw_edges(ax, plane, _link_rows(model))
    if len(plane.xy) <= MOST_NAMED and len(cores := getattr(model, "core_sample_indices_", [])):
        ring(ax, plane.xy[cores], "core")
    ax.set_title(counted(model.labels_.max() + 1, "cluster"))
    add_legend(ax)


def _list_of(model: SharedNeighbourClusterer, row: int) -> Integers:
    points = model.graph_.points
    return points.first_rows[model.graph_.neighbours[points.of_row[row]]]


def _spokes(row: int, others: Integers) -> Integers:
    return np.column_stack([np.full(len(others), row), others])


def _link_rows(model: SharedNeighbourClusterer) -> Integers:
    graph = model.graph_
    pairs = listed_pairs(graph.neighbours, graph.shared >= model.min_shared_)
    return graph.points.first_rows[pairs[pairs[:, 0] < pairs[:, 1]]]


def _tell_step(model: SharedNeighbourClusterer, row: int, cells: pd.Series) -> str:
    told = f"{cells['point']} lists {model.row_names_.members(_list_of(model, row)) or 'nothing'}"
    told += f", and is linked to {cells['linked_to'] or 'none of them'}."
    for total in cells.index.intersection(["density", "strength"]):
        told += f" Its {total} is {cells[total]}, and {_KINDS[cells['kind']]}."
    return told + f" Tied for the last place on the list: {cells['ties']}." * bool(cells["ties"])
