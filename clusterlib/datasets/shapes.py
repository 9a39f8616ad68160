"""Seeded point clouds whose true clusters are known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.spatial import KDTree

from clusterlib.core.arrays import NOISE
from clusterlib.core.parameters import check_choice, check_integer, check_number

# A point is the complex number x + yi, so that a shift is a sum and a turn is a product.
Draw = Callable[[Generator, int], np.ndarray]


class Part(NamedTuple):
    """A piece of a shape: its label, its share of the rows, and how to draw its points."""

    label: int
    weight: float
    draw: Draw


def _turn(degrees: float | np.ndarray) -> np.ndarray:
    return np.exp(1j * np.radians(degrees))


def _gaussian(centre: complex, width: float, stretch: float = 1, degrees: float = 0) -> Draw:
    def draw(generator: Generator, n_rows: int) -> np.ndarray:
        along, across = generator.normal(0, width, (2, n_rows))
        return centre + (stretch * along + 1j * across) * _turn(degrees)

    return draw


def _disc(centre: complex, radius: float, stretch: float = 1) -> Draw:
    def draw(generator: Generator, n_rows: int) -> np.ndarray:
        area, angle = generator.random((2, n_rows))
        points = radius * np.sqrt(area) * _turn(360 * angle)
        return centre + stretch * points.real + 1j * points.imag

    return draw


def _with_holes(whole: Draw, centres: np.ndarray, radius: float) -> Draw:
    def draw(generator: Generator, n_rows: int) -> np.ndarray:
        points = whole(generator, 2 * n_rows)
        in_hole = (np.abs(points[:, None] - centres) < radius).any(axis=1)
        return points[np.argsort(in_hole, kind="stable")[:n_rows]]

    return draw


def _box(lower_left: complex, upper_right: complex) -> Draw:
    def draw(generator: Generator, n_rows: int) -> np.ndarray:
        x = generator.uniform(lower_left.real, upper_right.real, n_rows)
        return x + 1j * generator.uniform(lower_left.imag, upper_right.imag, n_rows)

    return draw


def _band(curve: Callable[[np.ndarray], np.ndarray], radius: float) -> Draw:
    """Scatter points around a curve on [0, 1], evenly enough to leave no chance gap."""

    def draw(generator: Generator, n_rows: int) -> np.ndarray:
        positions = (np.arange(n_rows) + generator.random(n_rows)) / max(n_rows, 1)
        return curve(positions) + _disc(0, radius)(generator, n_rows)

    return draw


def _line(start: complex, end: complex, radius: float) -> Draw:
    return _band(lambda position: start + position * (end - start), radius)


def _arc(centre: complex, radius: float, start: float, end: float, scatter: float) -> Draw:
    return _band(
        lambda position: centre + radius * _turn(start + position * (end - start)), scatter
    )


def _spiral(degrees: float) -> Draw:
    def curve(position: np.ndarray) -> np.ndarray:
        radius = np.sqrt(1 + 24 * position)  # The root keeps the density even along the arm.
        return radius * _turn(degrees + 120 * radius)

    return _band(curve, 0.25)


def _wave(position: np.ndarray) -> np.ndarray:
    return 1 + 11 * position + 1j * (1.6 + 0.7 * np.sin(4 * np.pi * position))


class Shape(NamedTuple):
    """The usual number of rows, the parts, and the share of rows that are background noise."""

    n_rows: int
    parts: list[Part]
    noise: float = 0


_NESTED = 10 + 5j + 1.6 * _turn(np.array([90, 210, 330]))
RECIPES = {
    "blobs": Shape(
        300, [Part(k, 1, _gaussian(centre, 1)) for k, centre in enumerate([0, 8 + 1j, 3 + 7j])]
    ),
    "moons": Shape(
        400, [Part(0, 1, _arc(0, 1, 0, 180, 0.13)), Part(1, 1, _arc(1 + 0.5j, 1, 180, 360, 0.13))]
    ),
    "rings": Shape(
        500, [Part(0, 2, _arc(0, 1, 0, 360, 0.12)), Part(1, 1, _arc(0, 0.45, 0, 360, 0.12))]
    ),
    "spirals": Shape(600, [Part(0, 1, _spiral(0)), Part(1, 1, _spiral(180))]),
    "stretched": Shape(450, [Part(k, 1, _gaussian(3.6 * k, 0.35, 8, 40)) for k in range(3)]),
    "unequal_sizes": Shape(
        600,
        [Part(0, 10, _disc(0, 4)), Part(1, 1, _disc(6 + 1.7j, 1)), Part(2, 1, _disc(6 - 1.7j, 1))],
    ),
    "unequal_densities": Shape(
        600,
        [Part(0, 1, _disc(0, 4)), Part(1, 1, _disc(7 + 1j, 0.8)), Part(2, 1, _disc(7 - 1j, 0.8))],
    ),
    "nested_densities": Shape(
        800,
        [
            Part(0, 1.3, _disc(2 + 8j, 1.6)),
            Part(1, 1.8, _disc(2.5 + 2.5j, 2)),
            Part(2, 4, _with_holes(_disc(10 + 5j, 3.2), _NESTED, 0.45)),
            *(Part(3 + k, 1.5, _disc(centre, 0.45)) for k, centre in enumerate(_NESTED)),
        ],
        noise=0.04,
    ),
    "discs_and_ellipses": Shape(
        2000,
        [
            Part(0, 44, _disc(4 + 4j, 3.6)),
            Part(1, 10, _disc(10 + 5.3j, 0.9)),
            Part(2, 10, _disc(10 + 2.7j, 0.9)),
            Part(3, 15, _disc(2.6 + 10j, 0.9, stretch=2.4)),
            Part(4, 15, _disc(9 + 10j, 0.9, stretch=2.4)),
            Part(NOISE, 1.5, _line(4.76 + 10j, 6.84 + 10j, 0.05)),
        ],
        noise=0.04,
    ),
    "noisy_shapes": Shape(
        3000,
        [
            Part(0, 20, _arc(3 + 6.5j, 2.2, 0, 360, 0.45)),
            Part(1, 5, _disc(3 + 6.5j, 0.85)),
            Part(2, 16, _arc(9 + 6.5j, 2.2, 50, 310, 0.45)),
            Part(3, 7, _box(8.6 + 6.05j, 13 + 6.95j)),
            Part(3, 11, _box(13 + 3.2j, 14 + 9j)),
            Part(4, 21, _band(_wave, 0.45)),
        ],
        noise=0.08,
    ),
    "bridged": Shape(
        400,
        [Part(0, 12, _disc(0, 2)), Part(1, 12, _disc(7, 2)), Part(NOISE, 1.5, _line(2, 5, 0.05))],
    ),
    "uniform": Shape(400, [Part(0, 1, _box(0, 1 + 1j))]),
}
SHAPES = tuple(RECIPES)


def make(name: str, n_rows: int | None = None, seed: int = 0) -> pd.DataFrame:
    """Return points in the plane, in random order, as the columns ``x``, ``y`` and ``label``.

    Background noise, and a chain or bridge between clusters, have the label −1.
    In ``"nested_densities"`` the labels 0, 1, 2 are A, B, C, and 3, 4, 5 are C1, C2, C3 inside C.

    Parameters
    ----------
    name : str
        "blobs", "moons", "rings", "spirals", "stretched", "unequal_sizes", "unequal_densities",
        "nested_densities", "discs_and_ellipses", "noisy_shapes", "bridged" or "uniform".
        ``SHAPES`` lists them.
    n_rows : int, optional
        By default enough to show the shape: 300 to 3,000.
    seed : int
        The same seed gives the same points.

    Examples
    --------
    >>> import clusterlib as cl
    >>> cl.datasets.make("moons", n_rows=100)["label"].value_counts().tolist()
    [50, 50]
    """
    shape, generator = RECIPES[check_choice("name", name, SHAPES)], np.random.default_rng(seed)
    n_rows = shape.n_rows if n_rows is None else check_integer("n_rows", n_rows)
    n_noise = int(shape.noise * n_rows)
    points, labels = _draw_parts(shape.parts, n_rows - n_noise, generator)
    if n_noise:
        points = np.vstack([points, _background(points, n_noise, generator)])
        labels = np.append(labels, np.full(n_noise, NOISE))
    order = generator.permutation(n_rows)
    return pd.DataFrame({"x": points[order, 0], "y": points[order, 1], "label": labels[order]})


def blobs(
    n_rows: int, n_columns: int, n_clusters: int, spread: float = 10, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return rows from unit Gaussians, and the number of the Gaussian that each came from.

    The centres are uniform in [−spread, spread] on every axis, so a small spread means overlap.

    Examples
    --------
    >>> import clusterlib as cl
    >>> X, labels = cl.datasets.blobs(1000, 8, n_clusters=5)
    >>> X.shape, int(labels.max())
    ((1000, 8), 4)
    """
    for name, count in {"n_rows": n_rows, "n_columns": n_columns, "n_clusters": n_clusters}.items():
        check_integer(name, count)
    check_number("spread", spread, at_least=0)
    generator = np.random.default_rng(seed)
    centres = generator.uniform(-spread, spread, (n_clusters, n_columns))
    labels = generator.permutation(n_rows) % n_clusters
    return centres[labels] + generator.standard_normal((n_rows, n_columns)), labels


def _draw_parts(
    parts: list[Part], n_rows: int, generator: Generator
) -> tuple[np.ndarray, np.ndarray]:
    running_weight = np.cumsum([0] + [part.weight for part in parts])
    counts = np.diff(np.round(n_rows * running_weight / running_weight[-1])).astype(int)
    pieces = [part.draw(generator, count) for part, count in zip(parts, counts, strict=True)]
    points = np.concatenate(pieces)
    labels = np.repeat([part.label for part in parts], counts)
    return np.column_stack([points.real, points.imag]), labels


def _background(points: np.ndarray, n_rows: int, generator: Generator) -> np.ndarray:
    """Scatter noise around the clusters. Inside one, no method could tell it from a member."""
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.05 * (high - low)
    candidates = generator.uniform(low - margin, high + margin, (20 * n_rows, 2))
    gaps, _ = KDTree(points).query(candidates)
    too_close = gaps < 0.4 * margin.max()
    return candidates[np.argsort(too_close, kind="stable")[:n_rows]]
