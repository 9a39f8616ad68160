"""OPTICS in pictures."""

import math
from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import NOISE, Integers
from clusterlib.core.wording import format_number
from clusterlib.density.optics import OPTICS, SeedList
from clusterlib.plot.density.dbscan import draw_discs, draw_level
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import (
    MOST_NAMED,
    add_legend,
    coded_labels,
    draw_arrow,
    draw_points,
    ring,
)
from clusterlib.plot.style import ACCENT, COLOURS, GREY, INK, axes_or_new, colour_of, literal

_MOST_BARS = 2000
_MOST_BRACKETS = 100
_PALE = "4d"  # the opacity, as the end of a hexadecimal colour
_TAKEN, _SEED = 0, 1


def frames(model: OPTICS, steps: list[int]) -> Iterator[Frame]:
    """The points and the growing reachability plot, after each point is taken."""
    plane, table = Plane.of_space(model.space_), model.step_table(steps)
    for step, seeds in zip(steps, model.seed_lists(steps), strict=True):
        draw, row = partial(_draw_step, model, plane, step, seeds), table.loc[[step]]
        yield Frame(draw, row, f"Step {step}: {_tell(row.iloc[0])}", panels=2, size=(6.4, 3.2))


def reachability(
    model: OPTICS,
    *,
    eps: float | None = None,
    labels: Any = None,
    valleys: bool = False,
    title: str = "Reachability plot",
    ax: Axes | None = None,
) -> Axes:
    """Draw each row's reachability, in the order that OPTICS found, coloured by cluster.

    Noise is grey, and an undefined reachability is a pale bar of full height. Of more than 2,000
    rows, each bar shows the highest of a run.

    Parameters
    ----------
    model : OPTICS
        A fitted model.
    eps : float, optional
        Cut the plot at this height, and colour by that cut instead of by ``labels_``.
    labels : array, optional
        Colour by these groups of the rows instead, as `plot.clusters` would.
    valleys : bool
        Underline every valley of the ξ method, with outer valleys below those that they hold.
    title : str
    ax : Axes, optional

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.OPTICS(4).fit(cl.datasets.load("dbscan_points"))
    >>> cl.plot.reachability(model, eps=1).get_ylabel()
    'reachability'
    """
    if not isinstance(model, OPTICS):
        raise ValueError(f"model must be a fitted OPTICS, not a {type(model).__name__}.")
    check_is_fitted(model)
    if valleys and not hasattr(model, "cluster_hierarchy_"):
        raise ValueError("valleys=True needs the ξ method. Fit OPTICS without eps.")
    found, height = (model.labels_, model.eps) if eps is None else (model.cut(eps), eps)
    given = coded_labels(labels, model.row_names_.index.to_frame())[0]
    ax = axes_or_new(ax, (5.6, 3.0))
    top = _draw_bars(ax, model, (found if given is None else given)[model.ordering_], height or 0.0)
    if height is not None:
        draw_level(ax, height, "ε′")
    if valleys:
        _underline(ax, model.cluster_hierarchy_, top)
    ax.set_title(literal(title))
    return ax


def distances(model: OPTICS, point: Hashable, *, ax: Axes | None = None) -> Axes:
    """One point with two circles: its core distance, and the largest radius considered."""
    ax, plane = axes_or_new(ax), Plane.of_space(model.space_)
    row = model.row_names_.positions("point", [point])
    draw_points(ax, plane)
    core = model.core_distances_[row[0]]
    for name, radius, colour in (("ε", model.max_eps, GREY), ("core distance", core, COLOURS[0])):
        draw_discs(ax, model.space_, plane.xy[row], radius, colour)
        ax.plot([], [], color=colour, label=f"{name} = {format_number(radius)}")
    ax.set_title(literal(f"The core distance of {point}"))
    add_legend(ax)
    return ax


def _draw_bars(ax: Axes, model: OPTICS, labels: Integers, at_least: float = 0.0) -> float:
    """Draw as many bars as there are `labels`, and return the height of the axes."""
    heights, count = model.reachability_[model.ordering_], len(model.ordering_)
    top = 1.15 * max(heights[np.isfinite(heights)].max(initial=0), at_least) or 1.0
    starts = np.arange(0, len(labels), math.ceil(count / _MOST_BARS))
    tallest = np.maximum.reduceat(heights[: len(labels)], starts)
    colours = np.char.add([*map(colour_of, labels[starts])], np.where(np.isinf(tallest), _PALE, ""))
    if count <= MOST_NAMED:
        ax.bar(starts + 1, np.minimum(tallest, top), color=colours)
        ax.set_xticks(starts + 1, map(literal, model.row_names_.index[model.ordering_[starts]]))
        for place in starts[np.isinf(tallest)]:
            ax.text(place + 1, 0.98 * top, "∞", ha="center", va="top")
    else:
        edges = np.append(starts, len(labels)) + 0.5
        for colour in np.unique(colours):
            bars = np.where(colours == colour, np.minimum(tallest, top), 0)
            ax.stairs(bars, edges, fill=True, color=colour, linewidth=0)
    ax.set(xlim=(0.3, count + 0.7), ylim=(0, top), xlabel="cluster ordering", ylabel="reachability")
    return top


def _underline(ax: Axes, valleys: Integers, top: float) -> None:
    largest = valleys[np.argsort(np.diff(valleys).ravel(), kind="stable")][-_MOST_BRACKETS:]
    tiers = np.zeros(len(largest))
    for number, (start, end) in enumerate(largest):
        tiers[number] = 1 + tiers[(largest[:, 0] >= start) & (largest[:, 1] <= end)].max()
    inset = 0.003 * ax.get_xlim()[1]  # keeps neighbouring lines apart
    ax.hlines(-0.05 * top * tiers, largest[:, 0] + 1 + inset, largest[:, 1] + 1 - inset, INK, lw=2)
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top])
    ax.set_ylim(-0.05 * top * (tiers.max(initial=0) + 1), top)


def _draw_step(
    model: OPTICS, plane: Plane, step: int, seeds: SeedList, left: Axes, right: Axes
) -> None:
    row, states = model.ordering_[step - 1], np.full(len(plane.xy), NOISE)
    states[model.ordering_[:step]], states[seeds.rows] = _TAKEN, _SEED
    draw_points(left, plane, states, shown=states != NOISE, name_of=("taken", "seed").__getitem__)
    ring(left, plane.xy[row], colour=ACCENT)
    if (source := model.predecessor_[row]) >= 0:
        draw_arrow(left, plane.xy[source], plane.xy[row])
    left.set_title(literal(f"Step {step}: take point {model.row_names_[row]}"))
    add_legend(left)
    _draw_bars(right, model, np.full(step, _TAKEN))
    right.set_title("The plot so far")


def _tell(row: pd.Series) -> str:
    told = f"the seed list is empty, so point {row['point']} is taken."
    if np.isfinite(row["reachability"]):
        reach = format_number(row["reachability"])
        told = f"point {row['point']} is the best seed, at {reach} from point {row['from']}."
    if np.isinf(row["core_distance"]):
        told += " It is not a core point, so it offers nothing."
    else:
        told += f" Its core distance is {format_number(row['core_distance'])}."
    return told + f" The seeds {row['ties']} now tie; the earliest is next." * bool(row["ties"])
