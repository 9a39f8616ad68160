"""Checks of parameters, with errors that name the parameter and what it may be."""

import math
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from clusterlib.core.arrays import Floats
from clusterlib.core.wording import counted

Value = TypeVar("Value")


def check_integer(name: str, value: Any, at_least: int = 1) -> int:
    """Return `value` as an int, if it is a whole number that is large enough."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < at_least:
        raise ValueError(f"{name} must be a whole number of at least {at_least}, not {value!r}.")
    return int(value)


def check_number(
    name: str,
    value: Any,
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
) -> float:
    """Return `value` as a float, if within the limits. Infinity needs `at_most=math.inf`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if (
        (math.isfinite(number) or number == at_most)
        and (above is None or number > above)
        and (at_least is None or number >= at_least)
        and (below is None or number < below)
        and (at_most is None or number <= at_most)
    ):
        return number
    limits = {"above": above, "of at least": at_least, "below": below, "at most": at_most}
    wanted = " and".join(
        f" {words} {limit:g}" for words, limit in limits.items() if limit not in (None, math.inf)
    )
    raise ValueError(f"{name} must be a number{wanted}, not {value!r}.")


def unless_auto(check: Callable[..., Value], name: str, value: Any, **limits: Any) -> Value | None:
    """None for "auto"; any other value has to pass the `check`."""
    if isinstance(value, str) and value == "auto":
        return None
    try:
        return check(name, value, **limits)
    except ValueError as error:
        raise ValueError(f"{error} Correct it, or pass {name}='auto'.") from None


def integer_or_auto(name: str, value: Any, usual: int, at_least: int = 1) -> int:
    """Return `value` as an int, or the `usual` one for "auto"."""
    given = unless_auto(check_integer, name, value, at_least=at_least)
    return usual if given is None else given


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    """Return `value`, if it is one of the `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def check_cluster_count(value: Any, points: Floats, name: str = "n_clusters") -> int:
    """Return `value` as an int, if the encoded rows hold that many distinct ones."""
    wanted = check_integer(name, value)
    looked_at = 2 * wanted  # nearly always enough, so a large table is not read twice
    while (distinct := _count_distinct(points[:looked_at])) < wanted:
        if looked_at >= len(points):
            raise ValueError(
                f"{name}={wanted} asks for more clusters than the table's "
                f"{counted(distinct, 'distinct row')} (n_samples={len(points)}). "
                f"Set {name} to {distinct} or fewer."
            )
        looked_at *= 8
    return wanted


def random_generator(random_state: Any) -> np.random.Generator:
    """The generator for a `random_state` parameter: a seed, a generator, or None for a new seed."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        random_state = check_integer("random_state", random_state, at_least=0)
    return np.random.default_rng(random_state)


def _count_distinct(points: Floats) -> int:
    # Rows are compared as bytes, so -0.0 and the many forms of NaN are first made one.
    canonical = np.ascontiguousarray(np.where(np.isnan(points), np.nan, points + 0.0))
    return len(set(canonical.view(f"V{canonical[0].nbytes}").ravel().tolist()))
