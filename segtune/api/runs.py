"""Finding logged runs."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from segtune.config.files import Keys
from segtune.config.tracking import load_tracking
from segtune.parameters import Setting
from segtune.record import Record
from segtune.tracking.location import Location
from segtune.tracking.lookup import finished_job
from segtune.tracking.store import Run, Store


@dataclass(frozen=True)
class TunedRun:
    """The result of ``tune``. ``record`` has the exact counts behind it."""

    run_id: str
    dataset: str
    segmenter: str
    simulated: bool
    n_params: int
    trials: int
    evaluations: int
    """Segmenter calls made."""
    failures: int
    recommended: Setting
    pools: dict[str, list[str]] = field(repr=False)
    train_auc: list[float] = field(repr=False)
    test_auc: list[float] = field(repr=False)
    """By training set, then test set."""
    default_test_auc: float
    record: Record = field(repr=False)
    location: Location = field(repr=False)

    @classmethod
    def of(cls, record: Record, location: Location) -> "TunedRun":
        return cls(
            run_id=record.run_id,
            dataset=record.dataset,
            segmenter=record.segmenter,
            simulated=record.simulated,
            n_params=record.n_params,
            trials=record.trials,
            evaluations=record.evaluations,
            failures=len(record.failures),
            recommended=record.recommended,
            pools={pool: list(names) for pool, names in record.splits.pools.items()},
            train_auc=record.train_auc.tolist(),
            test_auc=record.test_auc.ravel().tolist(),
            default_test_auc=record.default_test_auc,
            record=record,
            location=location,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            key: value for key, value in vars(self).items() if key not in ("record", "location")
        }


RunLike: TypeAlias = TunedRun | str
"""What ``tune`` returned, a run's id, a segmenter's name for its latest run, or ``last``."""


def open_store(tracking: Keys) -> Store:
    return Store(load_tracking(tracking).location)


def find_run(run: RunLike, tracking: Keys, *, dataset: str | None = None, key: str = "run") -> Run:
    """The finished run. ``key`` is what the user calls it."""
    if isinstance(run, TunedRun):
        return finished_job(Store(run.location), run.run_id, dataset=None, key=key)
    return finished_job(open_store(tracking), str(run), dataset=dataset, key=key)
