"""Where and how evaluations run."""

from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat

from segtune.evaluation.local import LocalWorkers
from segtune.evaluation.messages import Workers


@dataclass(frozen=True)
class Engine:
    """The ``engine`` and ``workers`` keys."""

    workers: int
    address: str | None = None
    """Of a Dask scheduler; None for this machine."""
    time_limit: PositiveFloat | None = None
    """Seconds for one evaluation; None scales it from the time of the defaults."""
    cache_mb: NonNegativeInt = 256
    share: bool = True
    recheck: NonNegativeInt = 4
    """How many saved evaluations a resumed job repeats."""

    def start(self) -> Workers:
        if self.address is None:
            return LocalWorkers(self.workers)
        from segtune.evaluation.cluster import DaskWorkers

        return DaskWorkers(self.address)
