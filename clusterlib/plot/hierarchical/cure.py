"""CURE in pictures."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from clusterlib.core.arrays import NOISE, Floats, Integers, number_by_first_row
from clusterlib.core.ties import first_smallest
from clusterlib.core.wording import format_number
from clusterlib.hierarchical.cure import CURE, Outline
from clusterlib.hierarchical.cure_stages import Drop, Merge
from clusterlib.partitioning.centres import squared_distances
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import MOST_NAMED, draw_dots, draw_links, draw_points, ring
from clusterlib.plot.style import ACCENT, INK, Panels, axes_or_new, legend_below, literal, panels


def frames(model: CURE, steps: list[int]) -> Iterator[Frame]:
    """Two frames a merge, the closest pair and its new representatives; one for outliers."""
    plane, table = _sample_plane(model), model.step_table(steps)
    for step in steps:
        decision, row = model.decision(step), table.loc[[step]]
        if isinstance(decision, Drop):
            reason = (
                "are isolated and have hardly grown" if decision.stage == 1 else "are still small"
            )
            told = f"Outlier stage {decision.stage}: these rows go, as their clusters {reason}: "
            draw = partial(_draw_drop, model, plane, step)
            yield Frame(draw, row, f"{told}{row['dropped'].iloc[0]}.")
        else:
            told = _tell_pair(model, decision, *row[["first", "second"]].iloc[0])
            yield Frame(partial(_draw_pair, model, plane, decision, step), row, told)
            merged = model.outline(np.flatnonzero(model.clusters_after(step) == decision.first))
            scattered = ", ".join(model.sample_names[member] for member in merged.scattered)
            told = f"The two merge. The scattered points {scattered} shrink towards the mean."
            yield Frame(partial(_draw_merged, model, plane, merged, step), row, told)


def representatives(model: CURE, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """The clusters, with a line from each scattered point to where it was shrunk."""
    ax, plane = axes_or_new(ax, (5.2, 5.4)), _plane(model)
    draw_points(ax, plane, model.labels_, name_of=lambda _: "")
    sample = replace(plane, xy=plane.xy[model.sample_indices_])
    merged = model.clusters_after(model.n_steps_)
    clusters = np.unique(merged[merged != NOISE])
    _draw_outlines(ax, sample, [model.outline(np.flatnonzero(merged == c)) for c in clusters])
    ax.set_title(literal(title or f"c = {model.n_representatives}, α = {model.shrink:g}"))
    return ax


def stages(model: CURE) -> Panels:
    """The sample, the two outlier stages, and the labelled table."""
    four, plane = panels(4), _sample_plane(model)
    draw_points(four[0], plane)
    four[0].set_title(f"A sample of {len(plane.xy):,} rows")
    for stage in (1, 2):
        if stage in model.outlier_steps_:
            _draw_drop(model, plane, model.outlier_steps_[stage], four[stage])
        else:
            four[stage].set_title(f"Stage {stage}: no outliers")
            four[stage].set_axis_off()
    draw_points(four[3], _plane(model), model.labels_)
    four[3].set_title(f"All {len(model.labels_):,} rows labelled")
    return four


def _plane(model: CURE) -> Plane:
    return Plane.of_points(model.points_, model.row_names_.index, model.schema_.names)


def _sample_plane(model: CURE) -> Plane:
    plane = _plane(model)
    return replace(plane, xy=plane.xy[model.sample_indices_], index=model.sample_names.index)


def _draw_clusters(ax: Axes, plane: Plane, clusters: Integers) -> None:
    """Lone and dropped rows are plain. In a small sample, a cluster keeps its colour."""
    is_merged = (clusters != NOISE) & (np.bincount(clusters + 1)[clusters + 1] > 1)
    labels = clusters if len(clusters) <= MOST_NAMED else number_by_first_row(clusters)
    draw_points(ax, plane, labels, shown=is_merged, name_of=lambda _: "")


def _draw_pair(model: CURE, plane: Plane, merge: Merge, step: int, ax: Axes) -> None:
    before = model.clusters_after(step - 1)
    _draw_clusters(ax, plane, before)
    _draw_every_representative(ax, model, plane, before)
    ours, theirs = (model.outline(np.flatnonzero(before == c)).representatives for c in merge[:2])
    place, other = divmod(first_smallest(squared_distances(ours, theirs).ravel()), len(theirs))
    ends = plane.place(np.array([ours[place], theirs[other]]))
    _draw_dots(ax, plane.place(np.vstack([ours, theirs])))
    ax.plot(*ends.T, color=ACCENT, linewidth=2, zorder=4)
    if len(before) > MOST_NAMED:
        ring(ax, ends.mean(axis=0))
    ax.set_title(f"Step {step:,}: the closest pair")
    legend_below(ax)


def _draw_merged(model: CURE, plane: Plane, merged: Outline, step: int, ax: Axes) -> None:
    after = model.clusters_after(step)
    _draw_clusters(ax, plane, after)
    _draw_every_representative(ax, model, plane, after)
    _draw_outlines(ax, plane, [merged])
    ax.set_title(f"Step {step:,}: merge, and shrink")


def _draw_drop(model: CURE, plane: Plane, step: int, ax: Axes) -> None:
    before, after = model.clusters_after(step - 1), model.clusters_after(step)
    kept, is_dropped = after != NOISE, (before != NOISE) & (after == NOISE)
    _draw_clusters(ax, replace(plane, xy=plane.xy[kept], index=plane.index[kept]), after[kept])
    x, y = plane.xy[is_dropped].T
    ax.scatter(x, y, marker="x", s=16, c=INK, lw=1, zorder=4)
    stage = next(stage for stage, at in model.outlier_steps_.items() if at == step)
    ax.set_title(f"Stage {stage}: {is_dropped.sum():,} rows go (×)")


def _draw_outlines(ax: Axes, plane: Plane, outlines: list[Outline]) -> None:
    means, scattered, shrunk = zip(*outlines, strict=True)
    xy = plane.place(np.vstack(shrunk))
    draw_links(ax, plane.xy[np.concatenate(scattered)], xy, color=INK, zorder=4)
    _draw_dots(ax, xy)
    x, y = plane.place(np.array(means)).T
    ax.scatter(x, y, marker="*", s=90, c="white", edgecolors=INK, lw=0.8, zorder=5, label="mean")
    legend_below(ax)


def _draw_every_representative(ax: Axes, model: CURE, plane: Plane, clusters: Integers) -> None:
    """In a small sample only: in a large one they would hide the step."""
    if len(clusters) <= MOST_NAMED:
        for cluster in np.unique(clusters[clusters != NOISE]):
            outline = model.outline(np.flatnonzero(clusters == cluster))
            _draw_dots(ax, plane.place(outline.representatives), label="")


def _draw_dots(ax: Axes, xy: Floats, label: str = "representative") -> None:
    draw_dots(ax, xy, s=24, c=INK, edgecolors="white", lw=0.5, zorder=5, label=label)


def _tell_pair(model: CURE, merge: Merge, first: str, second: str) -> str:
    told = (
        f"The closest representatives, {format_number(merge.distance)} apart, belong to "
        f"{{{first}}} and {{{second}}}."
    )
    if merge.part is not None and model.n_partitions_ > 1:
        told = f"Part {merge.part + 1} of {model.n_partitions_}. {told}"
    return told + " Another pair was as close; the earlier row wins." * merge.is_tied
