"""Figures that judge and describe a clustering."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from clusterlib.core.arrays import Floats, TableLike
from clusterlib.core.parameters import check_choice, check_integer
from clusterlib.core.wording import format_cell
from clusterlib.evaluation.choosing import KChoice
from clusterlib.evaluation.contrasts import Groups, Trait
from clusterlib.evaluation.criteria import CRITERIA
from clusterlib.evaluation.profiles import written
from clusterlib.evaluation.silhouette import silhouette_table
from clusterlib.plot.lines import curves
from clusterlib.plot.scatter import HALO, MOST_NAMED, ring
from clusterlib.plot.style import (
    ACCENT,
    COLOURS,
    INK,
    Panels,
    axes_or_new,
    colour_of,
    literal,
    panels,
)

_MOST_BARS = 300  # in one cluster; more would be thinner than a pixel
_MOST_CLUSTERS = 12
_LONGEST_NAME = 32
_BELOW_ABOVE = LinearSegmentedColormap.from_list("contrast", ["#56B4E9", "white", "#E69F00"])


def silhouette(
    X: TableLike, labels: Any, *, title: str | None = None, ax: Axes | None = None, **options: Any
) -> Axes:
    """Draw each row's silhouette as a bar, cluster by cluster, with a line at the mean.

    `options` are `metric`, `p`, `asymmetric` and `categorical`, as in `pairwise_distances`.

    >>> import clusterlib as cl
    >>> cl.plot.silhouette([[0], [1], [10], [11], [60]], [0, 0, 1, 1, -1]).get_title()
    'Mean silhouette 0.90, 80% of rows clustered'
    """
    table, ax = silhouette_table(X, labels, **options), axes_or_new(ax)
    clusters = table["s"].groupby(table["cluster"].to_numpy())
    top, gap, ticks = 0.0, len(table) * min(0.04, 0.2 / len(clusters)), {}
    for position, (name, values) in enumerate(clusters):
        is_number = isinstance(name, Integral)
        colour = colour_of(int(name) if is_number else position)  # as in `clusters`
        _draw_bars(ax, values.sort_values(ascending=False), top, colour, len(table))
        ticks[top + len(values) / 2] = literal(f"cluster {name}" if is_number else name)
        top += len(values) + gap
    mean, share = table["s"].mean(), len(table) / len(labels)
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.axvline(mean, color=INK, linestyle="--", linewidth=1)
    if len(ticks) > 2 * _MOST_CLUSTERS:
        ticks = {}
    ax.set_yticks(list(ticks), list(ticks.values()))
    if title is None:
        title = f"Mean silhouette {mean:.2f}" + f", {share:.0%} of rows clustered" * (share < 1)
    ax.set(title=literal(title), xlabel="silhouette (dashed: the mean)", ylim=(top, -gap))
    ax.set_xlim(min(0, table["s"].min()) - 0.1, 1.05)
    return ax


def _draw_bars(ax: Axes, values: pd.Series, top: float, colour: str, n_rows: int) -> None:
    if n_rows <= MOST_NAMED // 2:
        bars = ax.barh(top + np.arange(len(values)) + 0.5, values, color=colour)
        names = [literal(name) for name in values.index]
        ax.bar_label(bars, names, padding=3, size=9, path_effects=HALO)
    else:
        shown = np.linspace(0, len(values) - 1, min(len(values), _MOST_BARS)).astype(int)
        edges = top + np.append(shown, len(values))
        ax.stairs(values.iloc[shown], edges, orientation="horizontal", fill=True, color=colour)


def choose_k(
    choice: KChoice, criterion: str | None = None, *, ax: Axes | None = None
) -> Axes | Panels:
    """Draw the criteria in the result of `cl.choose_k` against k, and ring the pick of each.

    Given a `criterion` or an `ax`, draws one: by default the one that gave `best_k`.

    >>> import clusterlib as cl
    >>> choice = cl.choose_k(cl.KMeans(), [[0], [1], [10], [11], [20], [21]], [2, 3, 4])
    >>> cl.plot.choose_k(choice, "silhouette").get_title()
    'Silhouette: k = 3'
    """
    if not isinstance(choice, KChoice):
        raise ValueError("choice must be the result of cl.choose_k(estimator, X, k_values).")
    known = [name for name, rule in CRITERIA.items() if rule.column in choice.table]
    if criterion is None and ax is None:
        known.sort(key=lambda name: name != choice.criterion)
        figure = panels(len(known), size=(3.3, 2.3))
        for name, panel in zip(known, figure, strict=True):
            choose_k(choice, name, ax=panel)
        return figure
    name = check_choice("criterion", criterion or choice.criterion, known)
    rule, k = CRITERIA[name], choice.picks.get(name)
    values, ylabel = choice.table[rule.column], rule.column.replace("_", " ")
    if has_line := name == "elbow" and (values > 0).all():
        values, ylabel = np.log(values), "ln cost"
    ax = curves(values, title=rule.title + f": k = {k}" * (k is not None), ylabel=ylabel, ax=ax)
    ax.margins(0.08, 0.12)
    if has_line:
        ax.plot(values.iloc[[0, -1]], color=INK, linestyle=":", linewidth=1)
    if name == "gap":
        ax.errorbar(values.index, values, choice.table["gap_error"], color=COLOURS[0], capsize=3)
    if k is not None:
        ring(ax, np.array([k, values[k]]), colour=ACCENT)
    return ax


def profile(
    X: TableLike,
    labels: Any,
    *,
    most_traits: int = 12,
    average: str = "median",
    categorical: Any = None,
    title: str = "What sets each cluster apart",
    ax: Axes | None = None,
) -> Axes:
    """Draw each cluster's typical values, coloured by their contrast with the other rows.

    A number shows its `average`, and a category its share of the cluster. The `most_traits`
    strongest lines are drawn, for the twelve largest clusters. The other parameters are those of
    `cl.profile`.

    >>> import clusterlib as cl
    >>> ax = cl.plot.profile([[20, "cook"], [24, "cook"], [60, "vet"]], [0, 0, 1])
    >>> [text.get_text() for text in ax.texts]
    ['22', '60', '100%', '0%', '0%', '100%']
    """
    groups = Groups(X, labels, average, categorical)
    shown = np.sort(np.argsort(-groups.sizes, kind="stable")[:_MOST_CLUSTERS])
    traits = _strongest(list(groups.traits()), shown, check_integer("most_traits", most_traits))
    texts = [_cell_texts(groups, trait, shown) for trait in traits]
    names = [_clipped(trait.name) for trait in traits]
    headings = [f"{_clipped(format_cell(groups.names[j]))}\n({groups.sizes[j]:,})" for j in shown]
    widest = max(len(word) for line in [*texts, "\n".join(headings).split("\n")] for word in line)
    width = 0.4 + 0.07 * max(map(len, names)) + len(shown) * (0.2 + 0.07 * widest)
    ax = axes_or_new(ax, (max(width, 4.2), 1.9 + 0.27 * len(traits)))
    contrasts = np.array([trait.contrasts[shown] for trait in traits])
    mesh = ax.pcolormesh(contrasts, cmap=_BELOW_ABOVE, vmin=-1, vmax=1, edgecolors="white", lw=1)
    for (line, place), text in np.ndenumerate(np.array(texts, dtype=object)):
        ax.text(place + 0.5, line + 0.5, text, ha="center", va="center", size=9, color=INK)
    ax.set_xticks(np.arange(len(shown)) + 0.5, headings)
    ax.set_yticks(np.arange(len(traits)) + 0.5, names)
    n_groups = len(groups.names)
    of_all = f", the largest {len(shown)} of {n_groups:,}" * (len(shown) < n_groups)
    ax.set(title=literal(title), xlabel=f"cluster (rows){of_all}", ylim=(len(traits), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    bar = ax.figure.colorbar(mesh, location="bottom", shrink=0.8, aspect=25, pad=0.03)
    bar.set_ticks([-1, 0, 1], labels=["lower", "as other rows", "higher"])
    return ax


def _strongest(traits: list[Trait], shown: Any, count: int) -> list[Trait]:
    """Every cluster's strongest trait, then every cluster's second, and so on; in table order."""
    if not traits:
        raise ValueError("No value occurs twice in the table, so there is nothing to compare.")
    strengths: Floats = np.abs([trait.contrasts[shown] for trait in traits]).round(10)
    ranked = np.argsort(-strengths, axis=0, kind="stable")
    return [traits[position] for position in sorted(pd.unique(ranked.ravel())[:count])]


def _cell_texts(groups: Groups, trait: Trait, shown: Any) -> list[str]:
    if trait.shares is None:
        return list(map(_clipped, written(trait.column, groups.typical(trait.column)[shown])))
    return ["missing" if np.isnan(share) else f"{share:.0%}" for share in trait.shares[0, shown]]


def _clipped(text: str) -> str:
    return literal(text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…")
