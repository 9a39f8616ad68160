"""Chameleon in pictures."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from clusterlib.core.arrays import Integers
from clusterlib.core.wording import counted, format_number
from clusterlib.graph.chameleon import Chameleon, part_name
from clusterlib.plot.graph.edges import draw_edges, size_for
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import MOST_NAMED, add_legend, draw_points, frame_axes
from clusterlib.plot.style import ACCENT, INK, Panels, axes_or_new, panels


def frames(model: Chameleon, steps: list[int]) -> Iterator[Frame]:
    """A frame for each merge; before the first, the graph and its parts."""
    plane, table = Plane.of_space(model.space_), model.step_table(steps)
    frame = partial(Frame, size=size_for(plane))
    if steps[0] == 1:
        counts = {"edges": len(model.graph_.pairs), "parts": model.parts_.max() + 1}
        before = pd.DataFrame(counts, pd.Index([0], name="step"))
        told = f"Phase 1: edges join the points to their {model.n_neighbors_} nearest neighbours."
        yield frame(partial(_draw_graph, plane, model), before[["edges"]], told)
        told = f"Phase 2: cutting light edges leaves {counts['parts']:,} parts."
        yield frame(partial(_draw_parts, plane, model), before[["parts"]], told)
    for step in steps:
        draw = partial(_draw_merge, plane, model, step)
        yield frame(draw, table.loc[[step]], _tell_merge(model, step))


def graph(model: Chameleon, *, ax: Axes | None = None) -> Axes:
    """The neighbour graph of a fit. Dashed edges are bridges between its islands."""
    plane = Plane.of_space(model.space_)
    ax = axes_or_new(ax, size_for(plane))
    _draw_graph(plane, model, ax)
    return ax


def phases(model: Chameleon) -> Panels:
    """The rows of a fit, and its three phases: the graph, the parts and the clusters."""
    plane, four = Plane.of_space(model.space_), panels(4)
    draw_points(four[0], plane)
    four[0].set_title(f"{len(plane.xy):,} rows")
    _draw_graph(plane, model, four[1])
    _draw_parts(plane, model, four[2])
    draw_points(four[3], plane, model.labels_)
    four[3].set_title(f"Phase 3: {counted(model.labels_.max() + 1, 'cluster')}")
    return four


def _draw_graph(plane: Plane, model: Chameleon, ax: Axes) -> None:
    rows, is_bridge = _edge_rows(model), model.graph_.is_bridge
    # Many markers would hide the mesh.
    (draw_points if len(plane.xy) <= MOST_NAMED else frame_axes)(ax, plane)
    draw_edges(ax, plane, rows[~is_bridge], color=INK)
    draw_edges(ax, plane, rows[is_bridge], color=ACCENT, linewidth=1.3, linestyle="--")
    ax.set_title("Phase 1: the neighbour graph")


def _draw_parts(plane: Plane, model: Chameleon, ax: Axes) -> None:
    _draw_clusters(plane, model, model.parts_, ax)
    ax.set_title(f"Phase 2: {model.parts_.max() + 1:,} parts")


def _draw_merge(plane: Plane, model: Chameleon, step: int, ax: Axes) -> None:
    rows, pair = _edge_rows(model), model.merge_details(step).pair
    ends = model.clusters_after(step - 1)[rows]
    is_between = (ends == pair).all(axis=1) | (ends == pair[::-1]).all(axis=1)
    draw_edges(ax, plane, rows[is_between], color=INK, linewidth=2.5, zorder=2, label="restored")
    _draw_clusters(plane, model, model.clusters_after(step), ax)
    ax.set_title(f"Merge {step}: {' and '.join(map(part_name, pair))}")


def _draw_clusters(plane: Plane, model: Chameleon, clusters: Integers, ax: Axes) -> None:
    rows = _edge_rows(model)
    draw_points(ax, plane, clusters, name_of=part_name)
    draw_edges(ax, plane, rows[clusters[rows[:, 0]] == clusters[rows[:, 1]]])
    if clusters.max() < 10:
        add_legend(ax)


def _edge_rows(model: Chameleon) -> Integers:
    return model.points_.first_rows[model.graph_.pairs]


def _tell_merge(model: Chameleon, step: int) -> str:
    pair, score, n_tied = model.merge_details(step)
    interconnectivity, closeness, boost, product = map(format_number, score)
    return (
        f"Phase 3, merge {step}: {' and '.join(map(part_name, pair))} score highest, {product}, "
        f"with RI = {interconnectivity} and RC = {closeness}"
        + f", boosted {boost} times because one is small" * (score.boost > 1)
        + ", in a tie that the earlier pair wins" * (n_tied > 0)
        + "."
    )
