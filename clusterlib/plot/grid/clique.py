"""CLIQUE in pictures."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import Integers
from clusterlib.core.wording import cluster_name, counted
from clusterlib.grid.clique import CLIQUE
from clusterlib.grid.clusters import Cluster
from clusterlib.grid.intervals import Dimensions
from clusterlib.grid.regions import Region, Unit, units_in
from clusterlib.grid.subspaces import Count
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import HALO, MOST_NAMED, name_points, point_size
from clusterlib.plot.style import (
    ACCENT,
    COLOURS,
    FAINT,
    GREY,
    INK,
    axes_or_new,
    colour_of,
    legend_below,
    literal,
)

_MOST_DRAWN = 5_000
_MOST_GROWN = 4  # regions of a cluster that get a frame each
_DENSE = COLOURS[4]


def frames(model: CLIQUE, steps: list[int]) -> Iterator[Frame]:
    """A frame for each count; for each cluster, its regions as they grow, and its description."""
    table = model.step_table(steps)
    for step in steps:
        found, row = model.record_[step - 1], table.loc[[step]]
        if isinstance(found, Count):
            units = found.dense.units if found.dense else np.empty((0, len(found.dimensions)), int)
            title = f"Dense units: {len(units):,} of {found.n_candidates:,} candidates"
            shaded = [*_sparse_candidates(model, found), (units, _DENSE)]
            draw = partial(_draw, model, found.dimensions, shaded, title)
            yield Frame(draw, row, _tell_count(model, found, row["result"].item() == "pruned"))
        else:
            for draw, told in _describing(model, found):
                yield Frame(draw, row, told)


def units(model: CLIQUE, columns: Any, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """The grid of one or two columns, with the units of each cluster in a colour of its own."""
    check_is_fitted(model)
    dimensions, ax = model.grid_.dimensions_of(columns), axes_or_new(ax)
    found = [cluster for cluster in model.clusters_ if cluster.subspace.dimensions == dimensions]
    shaded = [(np.array(cluster.units), colour_of(n)) for n, cluster in enumerate(found)]
    title = title or counted(len(shaded), "cluster")
    _draw(model, dimensions, shaded, title, ax)
    return ax


def regions(model: CLIQUE, label: int = 0, *, ax: Axes | None = None) -> Axes:
    """One of `clusters_`, with the regions of its description."""
    cluster, ax = model.clusters_[label], axes_or_new(ax)
    named = dict(zip(cluster.regions.index, cluster.cover, strict=True))
    _draw_cluster(model, cluster, named, f"{cluster_name(label)} = {' ∨ '.join(named)}", ax)
    return ax


def _sparse_candidates(model: CLIQUE, count: Count) -> list[tuple[Integers, str]]:
    """In two columns, the units that were counted in vain, in grey."""
    if len(count.dimensions) != 2 or count.n_candidates > _MOST_DRAWN:
        return []
    dense = {one.dimensions: one.dense for one in model.record_ if isinstance(one, Count)}
    intervals = [one.units[:, 0] for column in count.dimensions if (one := dense[column,])]
    sparse = set(product(*intervals)) - set(map(tuple, count.dense.units if count.dense else []))
    return [(np.array(list(sparse)), GREY)] if sparse else []


def _tell_count(model: CLIQUE, count: Count, is_pruned: bool) -> str:
    reason = "every interval is a candidate"
    if len(count.dimensions) > 1:
        reason = "only the units whose projections are all dense are candidates"
    name = model.grid_.subspace_name(count.dimensions)
    n_dense = len(count.dense.units) if count.dense else 0
    return (
        f"In {name}, {reason}. Of these {count.n_candidates:,}, "
        f"{n_dense:,} hold{'s' * (n_dense == 1)} at least {model.fewest_rows_:,} of the rows."
    ) + " The subspace covers too few rows, and is pruned." * is_pruned


def _describing(model: CLIQUE, cluster: Cluster) -> Iterator[tuple[partial[None], str]]:
    name, grown = cluster_name(model.clusters_.index(cluster)), cluster.grown
    draw = partial(_draw_cluster, model, cluster)
    if len(grown) > 1:
        told = f"Shared faces join {len(cluster.numbers):,} units in {name}."
        yield partial(draw, {}, f"{name}: connect"), told
    for number, region in enumerate(grown if 1 < len(grown) <= _MOST_GROWN else [], start=1):
        so_far = {str(n): earlier for n, earlier in enumerate(grown[:number], start=1)}
        seed = min(set(cluster.units).difference(*map(units_in, grown[: number - 1])))
        told = f"From the first uncovered unit (dark), region {number} grows to "
        title = f"{name}: grow region {number}"
        yield partial(draw, so_far, title, seed=seed), f"{told}{cluster.describe(region)}."
    named = dict(zip(cluster.regions.index, cluster.cover, strict=True))
    told = f"The connected units of {name} fill a single region."
    if len(grown) > 1:
        told = (
            f"Regions that the others cover are dropped, which leaves {len(named)} of {len(grown)}."
        )
    yield partial(draw, named, f"{name}: describe"), told


def _draw_cluster(
    model: CLIQUE,
    cluster: Cluster,
    regions: dict[str, Region],
    title: str,
    ax: Axes,
    seed: Unit = (),
) -> None:
    dimensions, colour = cluster.subspace.dimensions, colour_of(model.clusters_.index(cluster))
    shaded = [(np.array(cluster.units), colour), (np.array([seed]), INK)]
    _draw(model, dimensions, shaded if seed else shaded[:1], title, ax)
    edges = [model.grid_.edges(column) for column in dimensions[:2]]
    corners = []
    for number, (name, region) in enumerate(regions.items()):
        spans = [edge[[run.start, run.stop]] for edge, run in zip(edges, region, strict=False)]
        (left, right), (low, high) = [*spans, np.multiply(ax.get_ylim(), 0.95)][:2]
        style: Any = {"fill": False, "ec": INK, "lw": 1.8, "ls": ("-", "--", ":")[number % 3]}
        if seed and number == len(regions) - 1:  # the one that has just grown
            style |= {"ec": ACCENT, "lw": 2.6, "ls": "-"}
        ax.add_patch(Rectangle((left, low), right - left, high - low, zorder=4, **style))
        corners.append((right, low if (right, high) in corners else high))  # no name on another
        rise, side = (-3, "top") if corners[-1][1] == high else (3, "bottom")
        place: Any = {"textcoords": "offset points", "ha": "right", "va": side, "zorder": 6}
        ax.annotate(name, corners[-1], (-3, rise), weight="bold", path_effects=HALO, **place)


def _draw(
    model: CLIQUE, dimensions: Dimensions, shaded: list[tuple[Integers, str]], title: str, ax: Axes
) -> None:
    """One column as a histogram; more as a grid on the first two."""
    for axis, column in zip("xy", dimensions, strict=False):
        edges = model.grid_.edges(column)
        ax.set(**{f"{axis}label": literal(model.grid_.name(column))})
        if edges[0] < edges[-1]:
            ax.set(**{f"{axis}lim": edges[[0, -1]]})
        getattr(ax, f"{axis}axis").set_ticks(edges, minor=True)
    (_draw_histogram if len(dimensions) == 1 else _draw_grid)(model, dimensions, shaded, ax)
    if len(dimensions) > 2:
        title += f"\n(seen on 2 of its {len(dimensions)} columns)"
    ax.set_title(literal(title))


def _draw_histogram(model: CLIQUE, dimensions: Dimensions, shaded: list[Any], ax: Axes) -> None:
    edges, colours = model.grid_.edges(dimensions[0]), np.full(model.grid_.n_intervals, FAINT)
    cells = model.grid_.cells(model.points_)[dimensions[0]]
    for units, colour in shaded:
        colours[units[:, 0]] = colour
    counts = np.bincount(cells, minlength=len(edges))[:-1]
    ax.bar(edges[:-1], counts, np.diff(edges), align="edge", color=colours, ec="white", alpha=0.8)
    ax.axhline(model.fewest_rows_ - 0.5, color=ACCENT, ls="--", lw=1.2, label="dense above this")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(ylabel="rows", ylim=(0, 1.2 * max(counts.max(), model.fewest_rows_)))
    legend_below(ax)


def _draw_grid(model: CLIQUE, dimensions: Dimensions, shaded: list[Any], ax: Axes) -> None:
    across, up = (model.grid_.edges(column) for column in dimensions[:2])
    for units, colour in shaded:
        x, y = np.unique(units[:, :2], axis=0).T[:, :, None]
        corners = np.stack([across[x + [0, 1, 1, 0]], up[y + [0, 0, 1, 1]]], axis=-1)
        ax.add_collection(PolyCollection(list(corners), facecolors=colour, alpha=0.5))
    xy = model.points_[:: math.ceil(len(model.points_) / _MOST_DRAWN), dimensions[:2]]
    ax.scatter(xy[:, 0], xy[:, 1], s=point_size(len(xy)) ** 1.5 / 16, c=INK, lw=0, zorder=3)
    if len(xy) <= MOST_NAMED:
        name_points(ax, xy, model.row_names_)
    ax.tick_params(which="minor", length=0)
    ax.xaxis.remove_overlapping_locs = ax.yaxis.remove_overlapping_locs = False
    ax.grid(which="minor", color=FAINT, lw=0.6)
    ax.set_axisbelow(True)
