"""Counts as MLflow metrics and table columns."""

from segtune.counts import OUTCOMES, THRESHOLD_PERCENTS, Counts, Objective, Outcome
from segtune.tracking.store import Point


def measures(objective: Objective) -> tuple[Outcome | Objective, ...]:
    return OUTCOMES if objective in OUTCOMES else (*OUTCOMES, objective)


def curve_points(prefix: str, counts: Counts, objective: Objective) -> list[Point]:
    """The mean AUCs and curves of these counts. A curve's step is the threshold in percent."""
    points: list[Point] = []
    for measure in measures(objective):
        curve = counts.curve(measure).reshape(-1, len(THRESHOLD_PERCENTS)).mean(axis=0)
        points.append((f"{prefix}_auc/{measure}", float(counts.auc(measure).mean()), 0))
        points += [
            (f"{prefix}_curve/{measure}", value, percent)
            for value, percent in zip(curve.tolist(), THRESHOLD_PERCENTS, strict=True)
        ]
    return points
