"""Union-find: groups that only ever merge, kept in one array.

Start from `parents = np.arange(n)`. A group is named by its root, which is its smallest member.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from clusterlib.core.arrays import Integers, number_by_first_row
from clusterlib.core.compiled import borrowing_helper


@borrowing_helper
def find_root(parents: Integers, member: int) -> int:
    """The root of a member's group. Halves the path on the way, so the next search is shorter."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@borrowing_helper
def unite(parents: Integers, first: int, second: int) -> bool:
    """Merge the groups of two members, and say whether they were apart."""
    first, second = find_root(parents, first), find_root(parents, second)
    parents[max(first, second)] = min(first, second)
    return first != second


def all_roots(parents: Integers) -> Integers:
    """The root of every member.

    >>> parents = np.arange(4)
    >>> _ = unite(parents, 3, 2), unite(parents, 2, 0)
    >>> all_roots(parents)
    array([0, 1, 0, 0])
    """
    while ((above := parents.take(parents)) != parents).any():
        parents = above
    return above


def components(count: int, pairs: Integers) -> Integers:
    """Number the groups into which these pairs link `count` things, by their first members."""
    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(count, count))
    return number_by_first_row(connected_components(links, directed=False)[1])
