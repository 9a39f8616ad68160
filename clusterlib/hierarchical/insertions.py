"""One step of BIRCH in full, replayed for the step table and the player."""

from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Floats
from clusterlib.core.ties import ties_for_smallest
from clusterlib.core.wording import format_number
from clusterlib.hierarchical.cf_insert import merged_scatter
from clusterlib.hierarchical.cf_nodes import Features
from clusterlib.hierarchical.cf_tree import CFTree, Choice, grow


class Insertion(NamedTuple):
    """What one row did to the tree."""

    step: int
    descent: list[Choice]  # empty for the first row of all
    merged_radius: float  # of the nearest leaf entry together with the row
    entry: Features  # the leaf entry that took the row
    n_splits: int
    inserted: CFTree
    after: CFTree  # another tree than `inserted` if that had to be rebuilt

    @property
    def is_absorbed(self) -> bool:
        return bool(self.entry.counts[0] > 1)

    @property
    def tied_levels(self) -> list[int]:
        """Where two entries were equally near; the root is level 1."""
        counts = [ties_for_smallest(choice.distances).sum() for choice in self.descent]
        return [level for level, count in enumerate(counts, start=1) if count > 1]

    @property
    def action(self) -> str:
        """The step in a few words."""
        parts = [f"{'joins' if self.is_absorbed else 'founds'} {entry_name(self.entry.numbers[0])}"]
        if self.n_splits:
            parts.append("split" if self.n_splits == 1 else f"{self.n_splits} splits")
        if self.after is not self.inserted:
            parts.append(f"rebuild at T = {format_number(self.after.limits.threshold)}")
        return "; ".join(parts)


def entry_name(number: int) -> str:
    """Leaf entries are E1, E2, ... in the order in which they were founded."""
    return f"E{number + 1}"


def replay(step: int, before: CFTree, point: Floats) -> Insertion:
    """Insert a table of one row into a copy of the tree, and see what changed."""
    descent, inserted = list(before.descent(point[0])), before.copy()
    inserted.insert(Features.of_rows(point))
    entries, radius, place = inserted.subclusters(), np.nan, -1
    if descent:
        _, leaf, distances, slot = descent[-1]
        scatter = merged_scatter(leaf.counts[slot], leaf.scatters[slot], 1, 0, distances[slot])
        radius = np.sqrt(scatter / (leaf.counts[slot] + 1))
        if inserted.n_entries == before.n_entries:
            place = int(np.searchsorted(entries.numbers, leaf.numbers[slot]))
    n_splits = (inserted.n_nodes - inserted.height) - (before.n_nodes - before.height)
    entry, after = entries.only(np.array([place])), grow(inserted, point[:0])
    return Insertion(step, descent, float(radius), entry, n_splits, inserted, after)
