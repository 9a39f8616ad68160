"""Rows as sets of items, and sets as bits, so that one step intersects 64 members."""

import math
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Flags, Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large
from clusterlib.core.memory import require_memory
from clusterlib.core.ties import tie_limit

_WORD = 64


class ItemSets(NamedTuple):
    """Some rows' items."""

    words: Integers  # [row, word]: a bit for each item of the vocabulary
    sizes: Integers  # counts the items outside the vocabulary too


class Vocabulary(NamedTuple):
    """The (column, value) pairs of some encoded rows. A gap is no item, and nor is False."""

    is_binary: Flags
    items: pd.Index

    @classmethod
    def of(cls, cells: Floats, is_binary: Flags) -> Self:
        return cls(is_binary, pd.Index(pd.unique(_list_items(cells, is_binary)[1])))

    def item_sets(self, cells: Floats) -> ItemSets:
        n_words = len(self.items) // _WORD + 1
        require_memory(
            16 * len(cells) * n_words,
            f"Comparing {len(cells):,} rows on {len(self.items):,} different items",
            "ROCK takes every value for a category: band the numeric columns with pd.cut.",
        )
        rows, items = _list_items(cells, self.is_binary)
        places, words = self.items.get_indexer(items), np.zeros(len(cells) * n_words, np.int64)
        bits = np.where(places >= 0, 1 << (places % _WORD), 0)
        np.add.at(words, rows * n_words + places // _WORD, bits)
        return ItemSets(words.reshape(-1, n_words), np.bincount(rows, minlength=len(cells)))


def _list_items(cells: Floats, is_binary: Flags) -> tuple[Integers, Integers]:
    is_item = np.where(is_binary, cells == 1, ~np.isnan(cells))
    rows, columns = np.nonzero(is_item)
    return rows, cells[is_item].astype(np.int64) * cells.shape[1] + columns


def as_words(flags: Flags) -> Integers:
    """Each row of flags as a set of bits."""
    packed = np.zeros((len(flags), 8 * math.ceil(flags.shape[1] / _WORD)), np.uint8)
    packed[:, : math.ceil(flags.shape[1] / 8)] = np.packbits(flags, axis=1)
    return packed.view(np.int64)


def count_shared(words: Integers, others: Integers) -> Integers:
    """How many members each set shares with each of the `others`.

    >>> sets = as_words(np.array([[True, True, False], [False, True, True]]))
    >>> count_shared(sets, sets).tolist()
    [[2, 1], [1, 2]]
    """
    counts = np.empty((len(words), len(others)), np.int64)
    _fill_counts.in_blocks(len(words), words, others.T.copy(), counts)
    return counts


def similarities(sets: ItemSets) -> Floats:
    """The Jaccard similarity of every pair of sets."""
    shared = count_shared(sets.words, sets.words)
    unions = sets.sizes[:, None] + sets.sizes - shared
    return (shared / np.maximum(unions, 1))[np.triu_indices(len(shared), 1)]


def find_neighbours(sets: ItemSets, others: ItemSets, theta: float) -> tuple[Flags, Integers]:
    """Which `others` have a Jaccard similarity of at least `theta` with each set; and the first
    of them that equals it, or else their number. An empty set is like no other."""
    found = np.empty((len(sets.sizes), len(others.sizes)), bool), np.empty_like(sets.sizes)
    _fill_neighbours.in_blocks(
        len(sets.sizes), *sets, others.words.T.copy(), others.sizes, theta, *found
    )
    return found


@compile_when_large(work=lambda start, stop, words, columns, _: stop * columns.size * 4)
def _fill_counts(
    start: int, stop: int, words: Integers, columns: Integers, counts: Integers
) -> None:
    for row in range(start, stop):
        _intersect(words[row], columns, counts[row])


@compile_when_large(work=lambda start, stop, words, sizes, columns, *_: stop * columns.size * 4)
def _fill_neighbours(
    start: int,
    stop: int,
    words: Integers,
    sizes: Integers,
    columns: Integers,
    other_sizes: Integers,
    theta: float,
    neighbours: Flags,
    twins: Integers,
) -> None:
    shared, least = np.empty(len(other_sizes), np.int64), theta / tie_limit(1.0)
    for row in range(start, stop):
        _intersect(words[row], columns, shared)
        size, twin = sizes[row], len(shared)
        for other in range(len(shared)):
            union = size + other_sizes[other] - shared[other]
            are_filled = size * other_sizes[other] > 0
            neighbours[row, other] = are_filled and shared[other] >= least * union
            twin = min(twin, other if shared[other] == union else len(shared))
        twins[row] = twin


@borrowing_helper
def _intersect(words: Integers, columns: Integers, shared: Integers) -> None:
    for other in range(len(shared)):
        shared[other] = 0
    for place in range(len(words)):
        word = words[place]
        if word != 0:
            for other in range(len(shared)):
                shared[other] += count_bits(int(word & columns[place, other]))


@borrowing_helper
def count_bits(word: int) -> int:
    # Adds the bits in pairs, fours and eights; the compiler makes one instruction of it.
    pairs = word - ((word >> 1) & 0x5555555555555555)
    fours = (pairs & 0x3333333333333333) + ((pairs >> 2) & 0x3333333333333333)
    eights = (fours + (fours >> 4)) & 0x0F0F0F0F0F0F0F0F
    return ((eights * 0x0101010101010101) >> 56) & 0xFF
