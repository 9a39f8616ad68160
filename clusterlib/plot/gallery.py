"""Many clusterings of the same tables, side by side."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from clusterlib.core.arrays import NOISE
from clusterlib.plot.scatter import coded_labels, draw_dots
from clusterlib.plot.style import FAINT, Panels, colour_of, literal, panels

_TITLE_INCHES = 0.45
_FRAGMENT_SHARE = 0.05


def side_by_side(tables: Mapping[str, Any], labels: Mapping[str, Mapping[str, Any]]) -> Panels:
    """One row of pictures for each method, and one column for each table of two columns.

    `labels[method][table]` holds each result. Noise is grey.

    >>> import clusterlib as cl
    >>> len(cl.plot.side_by_side({"pair": [[0, 0], [1, 1]]}, {"apart": {"pair": [0, 1]}}))
    1
    """
    height = 1.05 + _TITLE_INCHES / len(labels)
    axes = panels(len(labels) * len(tables), columns=len(tables), size=(1.25, height))
    cells = [(method, name) for method in labels for name in tables]
    for place, (ax, (method, name)) in enumerate(zip(axes, cells, strict=True)):
        xy = pd.DataFrame(tables[name]).to_numpy()
        codes = coded_labels(labels[method][name], xy)[0]
        draw_dots(ax, xy, s=3, c=_colours(pd.Series(xy[:, 0]), codes), lw=0)
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color=FAINT)
        if place < len(tables):
            ax.set_title(literal(name).replace("_", "\n"), size=10)
        if place % len(tables) == 0:
            ax.set_ylabel(literal(method).replace(" ", "\n").replace("–", "–\n"), size=10)
    return axes


def _colours(x: pd.Series, codes: Any) -> list[str]:
    """Colour from left to right, fragments last, so that equal results look alike."""
    clusters = x.groupby(codes).agg(["min", "size"]).drop(NOISE, errors="ignore")
    clusters["is_fragment"] = clusters["size"] < _FRAGMENT_SHARE * len(x)
    order = clusters.sort_values(["is_fragment", "min"]).index
    ranks = {code: rank for rank, code in enumerate(order)}
    return [colour_of(ranks.get(code, NOISE)) for code in codes]
