"""Work through a table a few hundred rows at a time, so that the work stays in the cache.

A step of EM makes up to k·d intermediate numbers for each row. For a whole table they would travel
to memory and back several times; for a block they never leave the processor.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from clusterlib.core.arrays import Floats
from clusterlib.core.threads import run_in_threads

_CACHED_NUMBERS = 60_000
_FEWEST_ROWS = 256
_N_SHARES = 8


def in_cached_blocks(
    work: Callable[[slice], Any], columns: Floats, n_components: int, has_matrices: bool
) -> Any:
    """The sum of `work(rows)` over blocks of rows, added in an order that threads cannot change."""
    n_columns, n_rows = columns.shape
    numbers_per_row = n_components * n_columns if has_matrices else n_components + n_columns / 4
    size = max(_FEWEST_ROWS, int(_CACHED_NUMBERS / numbers_per_row))
    blocks = [slice(start, start + size) for start in range(0, n_rows, size)]
    if len(blocks) < _N_SHARES:
        return sum(map(work, blocks))
    shares = [map(work, blocks[share::_N_SHARES]) for share in range(_N_SHARES)]
    return sum(run_in_threads([partial(sum, share) for share in shares]))
