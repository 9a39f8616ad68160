"""Run one function as plain Python on small input, and compiled by Numba on large input."""

import functools
import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from clusterlib.core.threads import run_in_threads

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

LARGE_WORK = 150_000  # innermost steps that Python does in about a twentieth of a second
_SMALLEST_BLOCK = 500_000  # less work than this does not repay handing it to a thread
_LARGEST_BLOCK = 200_000_000  # Ctrl-C is heard between blocks
_WORTH_A_BAR = 50_000_000  # less work is over before a progress bar would appear

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
_unregistered_helpers: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_registering = threading.Lock()  # no thread may compile while another registers the helpers
_forced: bool | None = None


def kernel_helper(function: Function) -> Function:
    """Let kernels call a function; to Python it stays an ordinary one."""
    _unregistered_helpers.append((function, {"_nrt": True}))
    return function


def borrowing_helper(function: Function) -> Function:
    """A `kernel_helper` for the innermost loops, which is pasted into its callers.

    It must make no array. Numba then need not count references to its arguments, which can cost
    more than a short loop.
    """
    _unregistered_helpers.append((function, {"_nrt": False, "forceinline": True}))
    return function


def ordered_helper(function: Function) -> Function:
    """A `borrowing_helper` that adds in the order written, so all its callers get the same sum."""
    options = {"_nrt": False, "forceinline": True, "fastmath": {"contract"}}
    _unregistered_helpers.append((function, options))
    return function


class Kernel(Generic[Arguments, Result]):
    """A function over arrays that is compiled once its input is large enough to repay it."""

    def __init__(
        self, function: Callable[Arguments, Result], work: Callable[..., float], calls: int
    ) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._work = work
        self._calls = calls
        self._compiled: Any = None

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        return self._choose(self._work(*arguments, **named))(*arguments, **named)

    def in_blocks(self, count: int, *arguments: Any, task: str | None = None) -> list[Result]:
        """Call `kernel(start, stop, *arguments)` on blocks that cover `range(count)`, in threads.

        The blocks depend on the input alone, so no result depends on the number of threads.
        `task` names the work in a progress bar, should it take long.
        """
        work = self._work(0, count, *arguments)
        run = self._choose(work)
        n_blocks = int(min(count, max(min(work / _SMALLEST_BLOCK, 16), work / _LARGEST_BLOCK)))
        if n_blocks < 2:
            return [run(0, count, *arguments)]
        edges = [count * block // n_blocks for block in range(n_blocks + 1)]
        calls = [functools.partial(run, *block, *arguments) for block in itertools.pairwise(edges)]
        return run_in_threads(calls, task if work > _WORTH_A_BAR else None)

    def _choose(self, work: float) -> Callable[..., Result]:
        is_worthwhile = self._compiled is not None or work * self._calls >= LARGE_WORK
        if not (is_worthwhile if _forced is None else _forced):
            return np.errstate(all="ignore")(self._function)  # as silent as the compiled form
        if self._compiled is None:
            with _registering:
                self._compiled = self._compiled or _compile(self._function)
        return self._compiled


def compile_when_large(
    work: Callable[..., float], calls: int = 1
) -> Callable[[Callable[Arguments, Result]], Kernel[Arguments, Result]]:
    """Make a function a `Kernel`.

    `work` estimates the innermost steps of one call from its arguments; `calls` says roughly how
    often one fit calls it.
    """
    return lambda function: Kernel(function, work, calls)


@contextmanager
def forcing(*, compiled: bool) -> Iterator[None]:
    """Run every kernel compiled, or uncompiled, whatever the size of its input."""
    global _forced
    before, _forced = _forced, compiled
    try:
        yield
    finally:
        _forced = before


def _compile(function: Callable[..., Any]) -> Any:
    # Imported here so that a small example never pays for it.
    import numba.extending

    while _unregistered_helpers:
        helper, options = _unregistered_helpers.pop()
        numba.extending.register_jitable(**_OPTIONS | options)(helper)
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # raised when no folder is writable
        compiled.enable_caching()
    return compiled
