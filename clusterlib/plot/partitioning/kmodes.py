"""k-modes, k-prototypes and k-summary in pictures: the table itself, grouped by cluster."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.wording import cluster_name, format_number, shortened
from clusterlib.partitioning.mixed_estimator import RelocatingClusterer
from clusterlib.partitioning.relocation import Round
from clusterlib.partitioning.summaries import Summaries
from clusterlib.plot.partitioning.sheet import (
    MOST_ROWS,
    Line,
    draw_sheet,
    size_of,
    summary_texts,
    texts,
)
from clusterlib.plot.player import Frame
from clusterlib.plot.style import INK, axes_or_new, colour_of, literal

_MOST_STRIPES, _MOST_NAMED = 500, 30
_STRIPES_SIZE = (5.6, 4.8)

View = tuple[Summaries, Integers, str]  # centres, each row's cluster, and a title


def frames(model: RelocatingClusterer, steps: list[int]) -> Iterator[Frame]:
    """Two frames a round: the assignment, then the update of the centres."""
    table, views, told = model.step_table(steps), [], []
    rounds = dict(model.rounds({*steps, *(step - 1 for step in steps if step > 1)}))
    for step in steps:
        now, before = rounds[step], rounds[step - 1].labels if step > 1 else None
        views.append((now.before, now.labels, f"Round {step}: assign"))
        told.append((step, _tell_assignment(model, now, before)))
        views.append((now.after, now.labels, f"Round {step}: update each {model.centre_name}"))
        told.append((step, _tell_update(model, now, is_last=step == model.n_iter_)))
    drawings, size = _drawings(model, views)
    for draw, (step, sentence) in zip(drawings, told, strict=True):
        yield Frame(draw, table.loc[[step]], f"Round {step}: {sentence}", size=size)


def table(model: RelocatingClusterer, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """The fitted rows under their centres; the more a cell adds to the cost, the darker it is.

    A table that is too large to write out is drawn as stripes, one for each of up to 500 rows.
    """
    last = model.round_details(model.n_iter_)
    title = title or f"Cost {format_number(model.cost_)}"
    (draw,), size = _drawings(model, [(last.after, last.labels, title)])
    draw(ax := axes_or_new(ax, size))
    return ax


def _drawings(
    model: RelocatingClusterer, views: list[View]
) -> tuple[list[Callable[[Axes], None]], tuple[float, float]]:
    """One way of drawing and one size for all the views, so that the player does not jump."""
    if len(model.labels_) <= MOST_ROWS and model.n_features_in_ <= MOST_ROWS:
        sheets = [(_lines(model, centres, labels), title) for centres, labels, title in views]
        if size := size_of([lines for lines, _ in sheets]):
            return [partial(draw_sheet, *sheet) for sheet in sheets], size
    return [partial(_draw_stripes, model, *view) for view in views], _STRIPES_SIZE


def _terms(model: RelocatingClusterer, centres: Summaries, labels: Integers, rows: Any) -> Floats:
    """[row, column]: what each cell adds to its row's distance."""
    rule = model.rule_
    terms = rule.centres(centres).terms(rule.rows.take(rows), labels[rows])
    return rule.coding.in_table_order(*terms)


def _lines(model: RelocatingClusterer, centres: Summaries, labels: Integers) -> list[Line]:
    rule, n_clusters = model.rule_, len(centres.sizes)
    words = rule.coding.decode(rule.rows).astype(object).to_numpy()
    terms = _terms(model, centres, labels, np.arange(len(labels)))
    shades = terms / (max(terms.max(), rule.gamma) or 1.0)
    distances = rule.centres(centres).distances(rule.rows).T.round(3)
    headings = [f"to {cluster_name(label)}" for label in range(n_clusters)]
    lines = [Line(texts(["", *model.schema_.names, *headings]))]
    tabulate, write = (
        (centres.table, summary_texts) if rule.keeps_counts else (centres.centres, texts)
    )
    for label, centre in enumerate(tabulate(rule.coding).astype(object).to_numpy()):
        heading = write([cluster_name(label), *centre, *[""] * n_clusters])
        lines.append(Line(heading, colour=colour_of(label)))
        for row in np.flatnonzero(labels == label):
            cells = texts([model.row_names_[row], *words[row], *distances[row]])
            lines.append(Line(cells, shades[row], bold=1 + words.shape[1] + label))
    return lines


def _draw_stripes(
    model: RelocatingClusterer, centres: Summaries, labels: Integers, title: str, ax: Axes
) -> None:
    order = np.argsort(labels, kind="stable")
    shown = order[:: math.ceil(len(order) / _MOST_STRIPES)]
    terms, names = _terms(model, centres, labels, shown), model.schema_.names
    darkest = max(np.quantile(terms, 0.98), model.rule_.gamma) or 1.0
    style: Any = {"cmap": "Greys", "vmin": 0, "vmax": darkest, "interpolation": "nearest"}
    image = ax.imshow(terms, aspect="auto", extent=(0, len(names), len(order), 0), **style)
    ax.figure.colorbar(image, ax=ax, label="what the cell adds to the cost", shrink=0.8)
    sizes = np.bincount(labels)
    if len(sizes) <= _MOST_NAMED:
        ends = np.cumsum(sizes)
        ax.set_yticks(ends - sizes / 2, [cluster_name(label) for label in range(len(sizes))])
        for label, end in enumerate(ends):
            ax.axhspan(end - sizes[label], end, fc=colour_of(label), ec=INK, alpha=0.2)
    if len(names) <= _MOST_NAMED:
        ax.set_xticks(np.arange(len(names)) + 0.5, map(literal, texts(names)), rotation=90)
    ax.set(title=literal(title), ylabel=f"{len(order):,} rows, by cluster")


def _tell_assignment(model: RelocatingClusterer, now: Round, before: Integers | None) -> str:
    members, told = model.row_names_.members, f"each row joins its nearest {model.centre_name}."
    if before is not None:
        moved = members(np.flatnonzero(now.labels != before))
        told += f" Rows that change cluster: {moved or 'none'}."
    for rows, what in (
        (now.tied, "Tied, so given to the earlier cluster"),
        (list(now.donated), "Moved into an empty cluster"),
    ):
        told += f" {what}: {members(rows)}." * (len(rows) > 0)
    return told


def _tell_update(model: RelocatingClusterer, now: Round, *, is_last: bool) -> str:
    before, after = (model.rule_.centres(summaries) for summaries in (now.before, now.after))
    is_new = (before.means != after.means).any(axis=1) | (before.prices != after.prices).any(axis=1)
    told = f"no {model.centre_name} changes"
    if is_new.any():
        names = shortened(np.flatnonzero(is_new), ", ", "clusters", cluster_name)
        told = f"the {model.centre_name} changes in {names}"
    cost = format_number(now.cost(model.rule_))
    return f"{told}. The cost is {cost}." + " The fit stops." * is_last
