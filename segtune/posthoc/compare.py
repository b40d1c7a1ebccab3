"""Comparing finished runs on their common test pool."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segtune.counts import Counts
from segtune.errors import UserError
from segtune.posthoc.comparison import Comparison, verdict_of
from segtune.posthoc.images import differing_units, image_test, total
from segtune.record import POOLS, Record
from segtune.stats import TIE, holm, paired_t, sign_test


@dataclass(frozen=True)
class Standing:
    """One row of a leaderboard."""

    name: str
    record: Record
    auc: float
    """Pooled over the test images and the tuned settings."""
    comparison: Comparison | None
    """Against the baseline, with Holm's correction in its verdict. None for the baseline."""


def compare_records(
    baseline: Record, challenger: Record, *, alpha: float = 0.05, t_test: bool = False
) -> Comparison:
    """Test whether the challenger's tuned settings beat the baseline's on the test pool."""
    return _compare(baseline, challenger, names_of([baseline, challenger]), alpha, t_test)


def compare_with_defaults(record: Record, *, alpha: float = 0.05) -> Comparison:
    """Test whether tuning helped: the run's tuned settings challenge its defaults."""
    names = [f"untuned {record.segmenter}", f"tuned {record.segmenter}"]
    return _compare(untuned(record), record, names, alpha, t_test=False)


def untuned(record: Record) -> Record:
    """The run with the defaults' test counts in place of each tuned setting's."""
    rows = np.broadcast_to(record.default_test.rows, record.test.rows.shape)
    return replace(record, test=Counts(rows))


def leaderboard(
    records: Sequence[Record], baseline: Record, *, alpha: float = 0.05
) -> list[Standing]:
    """Every run and the baseline, best first."""
    challengers = [record for record in records if record.run_id != baseline.run_id]
    baseline_name, *names = names_of([baseline, *challengers])
    comparisons = [
        _compare(baseline, challenger, [baseline_name, name], alpha, t_test=False)
        for challenger, name in zip(challengers, names, strict=True)
    ]
    corrected_ps = holm([comparison.image_p for comparison in comparisons])
    standings = [Standing(baseline_name, baseline, pooled_auc(baseline), None)]
    for record, alone, p in zip(challengers, comparisons, corrected_ps, strict=True):
        among = replace(alone, corrected_p=p, verdict=verdict_of(alone.mean_difference, p, alpha))
        standings.append(Standing(among.challenger, record, pooled_auc(record), among))
    return sorted(standings, key=lambda standing: -standing.auc)


def pooled_auc(record: Record) -> float:
    """The AUC of the whole test pool, over all the tuned settings. Verdicts compare these."""
    return float(total(record.test).auc(record.objective))


def mismatch(first: Record, second: Record) -> str | None:
    """What keeps two runs from being compared, and the mend, if anything does."""
    if first.fingerprint != second.fingerprint:
        if first.dataset != second.dataset:
            return f"their data differ ({first.dataset}, {second.dataset}). Tune on one dataset."
        return (
            f"their data differ: the images or labels of {first.dataset}, or the way they are "
            "read, changed between the runs. Tune the older one again."
        )
    if first.thresholds != second.thresholds:
        return (
            f"their thresholds differ ({first.thresholds}, {second.thresholds}). "
            "Tune the older one again."
        )
    if first.objective != second.objective:
        return (
            f"their objectives differ ({first.objective}, {second.objective}). "
            "Tune both for the same one."
        )
    if first.splits != second.splits:
        return f"their splits differ{_split_difference(first, second)}. Tune both with the same."
    return None


def names_of(records: Sequence[Record]) -> list[str]:
    """Each run's segmenter, with its sampler or its id where that is needed to tell them apart."""
    by_name = Counter(record.segmenter for record in records)
    by_sampler = Counter((record.segmenter, record.sampler) for record in records)

    def name(record: Record) -> str:
        if by_name[record.segmenter] == 1:
            return record.segmenter
        sampler_tells = by_sampler[record.segmenter, record.sampler] == 1
        return f"{record.segmenter} ({record.sampler if sampler_tells else record.run_id[:8]})"

    return [name(record) for record in records]


def _compare(
    baseline: Record, challenger: Record, names: Sequence[str], alpha: float, t_test: bool
) -> Comparison:
    if problem := mismatch(baseline, challenger):
        runs = " and ".join(f"{run.segmenter} (run {run.run_id})" for run in (baseline, challenger))
        raise UserError(f"{runs} cannot be compared: {problem}")
    splits, objective = baseline.splits, baseline.objective
    before, after = baseline.test, challenger.test
    by_image = image_test(before, after, splits, "test", objective=objective, alpha=alpha)
    pairs = challenger.test_auc - baseline.test_auc
    signs = sign_test(pairs)
    gaps = total(after).curve(objective) - total(before).curve(objective)
    leads = tuple(0 if abs(gap) < TIE else int(np.sign(gap)) for gap in gaps)
    return Comparison(
        baseline=names[0],
        challenger=names[1],
        baseline_id=baseline.run_id,
        challenger_id=challenger.run_id,
        dataset=baseline.dataset,
        simulated=baseline.simulated,
        alpha=alpha,
        verdict=verdict_of(by_image.mean, by_image.p, alpha),
        mean_difference=by_image.mean,
        interval=by_image.interval,
        image_p=by_image.p,
        corrected_p=by_image.p,
        wins=signs.wins,
        losses=signs.losses,
        ties=signs.ties,
        sign_p=signs.p,
        t_p=paired_t(pairs) if t_test else None,
        curves_cross=1 in leads and -1 in leads,
        leads=leads,
        images=len(splits.pools["test"]),
        images_in_sets=len(set().union(*splits.sets["test"])),
        units=by_image.units,
        differing_units=differing_units(before, after, splits, "test", objective=objective),
    )


def _split_difference(first: Record, second: Record) -> str:
    def describe(record: Record) -> dict[str, object]:
        sets = record.splits.sets
        return {
            "seed": record.seed,
            "the number of dataset.group's groups": len(set(record.splits.groups.values())),
            "the pools' sizes": ":".join(str(len(record.splits.pools[pool])) for pool in POOLS),
            "protocol.sets": len(sets["test"]),
            "protocol.set_size": max(len(sets[pool][0]) for pool in POOLS),
        }

    ours, theirs = describe(first), describe(second)
    causes = [f"{key} ({ours[key]}, {theirs[key]})" for key in ours if ours[key] != theirs[key]]
    return f" in {' and '.join(causes) or 'which images went to which pool, set or group'}"
