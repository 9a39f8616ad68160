"""CLIQUE's second and third phases: connect the dense units, and describe them by few boxes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TypeAlias

Unit: TypeAlias = tuple[int, ...]  # an interval in each dimension
Region: TypeAlias = tuple[range, ...]  # a run of intervals in each dimension


def connected(units: list[Unit]) -> Iterator[list[int]]:
    """The positions of each group of units that shared faces join, by depth-first search."""
    unvisited = {unit: position for position, unit in enumerate(units)}
    for seed in units:
        if seed in unvisited:
            group, stack = [unvisited.pop(seed)], [seed]
            while stack and unvisited:
                for neighbour in filter(unvisited.__contains__, _neighbours(stack.pop())):
                    group.append(unvisited.pop(neighbour))
                    stack.append(neighbour)
            yield sorted(group)


def grow_cover(units: list[Unit]) -> list[Region]:
    """Grow a maximal region from each unit that no earlier region covers."""
    dense, regions = set(units), []
    covered: set[Unit] = set()
    for seed in units:
        if seed not in covered:
            region = _grow(seed, dense)
            regions.append(region)
            covered.update(units_in(region))
    return regions


def drop_redundant(regions: list[Region]) -> list[Region]:
    """Drop, smallest first, each region whose units all lie in other regions."""
    times_covered = Counter(unit for region in regions for unit in units_in(region))
    redundant = set()
    for region in sorted(regions, key=lambda region: len(units_in(region))):
        if all(times_covered[unit] > 1 for unit in units_in(region)):
            times_covered.subtract(units_in(region))
            redundant.add(region)
    return [region for region in regions if region not in redundant]


def units_in(region: Region) -> list[Unit]:
    """The units that a region covers."""
    return list(product(*region))


def _neighbours(unit: Unit) -> Iterable[Unit]:
    for axis, step in product(range(len(unit)), (-1, 1)):
        yield (*unit[:axis], unit[axis] + step, *unit[axis + 1 :])


def _grow(seed: Unit, dense: set[Unit]) -> Region:
    """Stretch a box as far as it stays dense along the first dimension, then along the next."""
    box = [range(interval, interval + 1) for interval in seed]
    for axis, interval in enumerate(seed):
        before, after = box[:axis], box[axis + 1 :]
        start, stop = interval, interval + 1
        while dense.issuperset(product(*before, [start - 1], *after)):
            start -= 1
        while dense.issuperset(product(*before, [stop], *after)):
            stop += 1
        box[axis] = range(start, stop)
    return tuple(box)
