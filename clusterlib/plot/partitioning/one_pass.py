"""One-pass clustering in pictures."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from clusterlib.core.arrays import Integers
from clusterlib.core.kinds import Kind
from clusterlib.core.wording import counted, format_number
from clusterlib.partitioning.one_pass import KEPT_ROWS, OnePass
from clusterlib.plot.partitioning.sheet import (
    MOST_ROWS,
    Line,
    draw_sheet,
    size_of,
    summary_texts,
    texts,
)
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import add_legend, draw_centres, draw_points, point_size, ring
from clusterlib.plot.style import (
    ACCENT,
    COLOURS,
    FAINT,
    FIGURE_SIZE,
    GREY,
    INK,
    axes_or_new,
    colour_of,
    literal,
)

_MOST_DRAWN, _MOST_DIAMONDS = 4000, 60


def frames(model: OnePass, steps: list[int]) -> Iterator[Frame]:
    """One frame a row: in the plane, on a small table, or else on the record of the distances."""
    table = model.step_table(steps)
    titles = [f"Step {step}: {row['row']} {row['action']}" for step, row in table.iterrows()]
    figure: Callable[..., Any] = reach if _is_plane(model) else trace
    drawings = [partial(_draw, figure, model, *pair) for pair in zip(steps, titles, strict=True)]
    size = FIGURE_SIZE
    if figure is trace and len(model.labels_) <= MOST_ROWS:
        sheets = [_lines(model, step) for step in steps]
        if sheet_size := size_of(sheets):
            drawings = [partial(draw_sheet, *pair) for pair in zip(sheets, titles, strict=True)]
            size = sheet_size
    for step, draw in zip(steps, drawings, strict=True):
        yield Frame(draw, table.loc[[step]], _tell(table.loc[step], model.threshold_), size=size)


def reach(
    model: OnePass, step: int | None = None, *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """A fit on two numeric columns, each centre inside the diamond that the threshold draws.

    With a `step`, the clusters are those that this step's row, which is ringed, is measured to.
    """
    if not _is_plane(model):
        raise ValueError(
            f"reach needs two numeric columns and {KEPT_ROWS:,} rows at most. Use trace."
        )
    plane, ax = Plane.of_table(model.first_rows_), axes_or_new(ax)
    n_read = len(plane.xy) if step is None else model.chosen_steps(step)[0] - 1
    draw_points(ax, plane, model.labels_, shown=np.arange(len(plane.xy)) < n_read)
    if n_read and model.labels_[:n_read].max() < _MOST_DIAMONDS:
        draw_centres(ax, centres := plane.place(model.summaries_after(n_read)))
        radii = model.threshold_ * model.scale_.to_numpy()
        corners = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]]) * radii
        for label, centre in enumerate(centres):
            # Added as a bare artist, so that the points alone decide the limits of the axes.
            ax.add_artist(Polygon(centre + corners, color=colour_of(label), alpha=0.13, zorder=0))
    if step is not None:
        ring(ax, plane.xy[n_read], "next row")
        add_legend(ax)
    ax.set_title(literal(title or _headline(model)))
    return ax


def trace(
    model: OnePass, step: int | None = None, *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """Each row's distance to its nearest cluster, as the rows are read, up to a ringed `step`."""
    last = len(model.labels_) if step is None else model.chosen_steps(step)[0]
    ax, (labels, nearest, _, distances) = axes_or_new(ax), (part[:last] for part in model.record_)
    joined, founded = (_thinned(np.flatnonzero(m)) for m in (labels == nearest, labels != nearest))
    size = point_size(min(last, _MOST_DRAWN))
    ax.scatter(joined + 1, distances[joined], s=size, c=COLOURS[0], lw=0, label="joins")
    ax.scatter(founded + 1, distances[founded], s=28, c=ACCENT, marker="^", label="founds")
    if step is not None:
        ring(ax, np.array([last, distances[-1]]))
    ax.axhline(model.threshold_, color=INK, linestyle="--", linewidth=1, label="threshold")
    ax.set(xlabel="rows read", ylabel="distance to the nearest cluster")
    ax.set_title(literal(title or _headline(model)))
    add_legend(ax)
    return ax


def sampled_threshold(model: OnePass, *, ax: Axes | None = None) -> Axes:
    """The distances within the sampled pairs of rows, their mean, and the threshold."""
    if not hasattr(model, "pair_distances_"):
        raise ValueError("No pairs were sampled. Fit the model with threshold='auto'.")
    distances, ax = model.pair_distances_, axes_or_new(ax)
    ax.hist(distances, bins=40, color=FAINT, edgecolor=GREY, linewidth=0.4)
    ax.axvline(distances.mean(), color=INK, linestyle=":", label=f"mean {distances.mean():.3g}")
    ax.axvline(model.threshold_, color=ACCENT, label=f"threshold {model.threshold_:.3g}")
    ax.set(xlabel="distance", ylabel="pairs", title=f"{len(distances):,} pairs of rows")
    add_legend(ax)
    return ax


def _draw(figure: Callable[..., Any], model: OnePass, step: int, title: str, ax: Axes) -> None:
    figure(model, step, title=title, ax=ax)


def _thinned(rows: Integers) -> Integers:
    return rows[:: 1 + len(rows) // _MOST_DRAWN]


def _is_plane(model: OnePass) -> bool:
    kinds = [column.kind for column in model.schema_.columns]
    return kinds == [Kind.NUMERIC] * 2 and len(model.labels_) <= KEPT_ROWS


def _headline(model: OnePass) -> str:
    return f"Threshold {model.threshold_:.3g}: {counted(model.n_clusters_, 'cluster')}"


def _lines(model: OnePass, step: int) -> list[Line]:
    """The row of this step, above the summaries that it is measured to."""
    row = model.first_rows_.iloc[step - 1]
    lines = [Line(texts(["", *row.index, "distance"])), Line(texts([row.name, *row, ""]), bold=0)]
    if step > 1:
        distances = model.assignment_table(step).iloc[0, :-1]
        for label, ((name, size), cells) in enumerate(model.summaries_after(step - 1).iterrows()):
            joined = len(row) + 1 if label == model.labels_[step - 1] else None
            written = summary_texts(
                [f"{name}, {counted(size, 'row')}", *cells, distances.iloc[label]]
            )
            lines.append(Line(written, colour=colour_of(label), bold=joined))
    return lines


def _tell(row: pd.Series, threshold: float) -> str:
    if not row["nearest"]:
        return f"Row {row['row']} has no cluster to be compared with, so it {row['action']}."
    verdict = "within" if row["action"].startswith("joins") else "beyond"
    told = (
        f"Row {row['row']} is {format_number(row['distance'])} from {row['nearest']}, its nearest "
        f"cluster. That is {verdict} the threshold of {format_number(threshold)}, so it "
        f"{row['action']}."
    )
    return told + f" Tied: {row['ties']}." * bool(row["ties"])
