"""What was measured of one contender on one row."""

import statistics
from dataclasses import dataclass, field

from bench.cases import Group


@dataclass(frozen=True)
class Timing:
    seconds: list[float]
    rounds: int | None = None
    inertia: float | None = None
    blas: list[str] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


@dataclass
class Result:
    name: str
    group: Group
    shape: str
    yoke: Timing | None = None
    peers: dict[str, Timing] = field(default_factory=dict)
    error: str | None = None

    @property
    def ratio(self) -> float | None:
        """How many times faster than the fastest peer Yoke gave a right answer."""
        if self.error or not self.yoke or not self.peers:
            return None
        return min(peer.median for peer in self.peers.values()) / self.yoke.median
