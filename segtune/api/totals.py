"""The result of ``score`` and ``evaluate``."""

from dataclasses import dataclass
from typing import Any

from segtune.counts import OUTCOMES, THRESHOLDS, Counts
from segtune.errors import UserError


@dataclass(frozen=True)
class Totals:
    """One segmentation of each of several images, scored."""

    title: str
    names: tuple[str, ...]
    by_image: Counts
    simulated: bool = False

    def __post_init__(self) -> None:
        if not self.counts.truth_regions:
            raise UserError(
                f"{self.title}: the truth has no region, so there is nothing to find. "
                "Label 0 is no region; check the files and ignore."
            )

    @property
    def counts(self) -> Counts:
        return self.by_image.sum()

    @property
    def auc(self) -> float:
        return float(self.counts.auc())

    def to_json(self) -> dict[str, Any]:
        return {
            "images": len(self.names),
            "simulated": self.simulated,
            "truth_regions": int(self.counts.truth_regions),
            "found_regions": int(self.counts.found_regions),
            "thresholds": list(THRESHOLDS),
            **{outcome: self.counts.of(outcome).tolist() for outcome in OUTCOMES},
            "auc": self.auc,
            "f1_auc": float(self.counts.auc("f1")),
            "auc_by_image": dict(zip(self.names, self.by_image.auc().tolist(), strict=True)),
        }
