"""What a workload is, and the variants that every method is tried on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from benchmarks.data import Data, duplicated

Call = Callable[[], Any]
# A side takes the data and the parameters, prepares off the clock, and returns the call to time.
Side = Callable[..., Call]
Check = Callable[[Any, Any, Any], bool]

GROUPS = ("main", "small", "overlapping", "duplicates", "real", "calls")
INSTANT_SECONDS = 0.05


@dataclass(frozen=True)
class Workload:
    """One job, done by clusterlib and by its peers.

    ``agree(X, our_result, their_result)`` says whether ours is the same or at least as good. It
    is None where the peer is only a yardstick. The first peer is the referee: it alone can fail
    our result, so list the most trusted first. The goal is to be ``target`` times as fast as the
    fastest peer (0 sets no goal) or, if ``wait`` is given, to finish within that many seconds.
    """

    name: str
    data: Data
    rows: int
    ours: Side
    peers: Mapping[str, Side] = field(default_factory=dict)
    agree: Check | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    target: float = 2
    wait: float | None = None
    group: str = "main"
    growth: bool = False

    @property
    def method(self) -> str:
        """The part of the name before the slash."""
        return self.name.split("/")[0]

    def but(self, case: str, **changes: Any) -> "Workload":
        """Another case of the same method, with some fields changed."""
        return replace(self, name=f"{self.method}/{case}", **{"growth": False, **changes})


def compiled_first(side: Side) -> Side:
    """One of our own methods as a peer, whose short warm-up would leave it uncompiled."""

    def prepare(X: Any, **parameters: Any) -> Call:
        call = side(X, **parameters)
        call()
        return call

    return prepare


def with_variants(
    base: Workload, *, overlapping: Data, real: Data, real_parameters: dict[str, Any] | None = None
) -> list[Workload]:
    """The workload, which also draws the method's growth curve, and its five variants."""
    referee = {name: side for name, side in base.peers.items() if name == "scikit-learn"}
    level = min(base.target, 1)
    parameters = {**base.parameters, **(real_parameters or {})}
    return [
        replace(base, growth=True),
        base.but("100-rows", group="small", rows=100, peers={}, wait=INSTANT_SECONDS),
        base.but("2000-rows", group="small", rows=2000, peers=referee or base.peers, target=level),
        base.but("overlapping", group="overlapping", data=overlapping),
        base.but("duplicates", group="duplicates", data=duplicated(base.data)),
        base.but("real", group="real", data=real, parameters=parameters),
    ]
