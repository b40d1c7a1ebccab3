"""The outcome of comparing two runs, and the sentences that explain it."""

import math
from dataclasses import dataclass
from itertools import groupby
from statistics import NormalDist
from typing import Literal, TypeAlias

from segtune.counts import THRESHOLDS
from segtune.posthoc.phrases import (
    count_of,
    format_difference,
    format_interval,
    format_level,
    format_p,
)
from segtune.stats import fewest_units

Verdict: TypeAlias = Literal["challenger", "baseline", "undecided"]


@dataclass(frozen=True)
class Comparison:
    """Wins and differences are the challenger's."""

    baseline: str
    challenger: str
    baseline_id: str
    challenger_id: str
    dataset: str
    simulated: bool
    alpha: float

    verdict: Verdict
    """From the image-level test alone."""
    mean_difference: float
    """In AUC, pooled over the test images and the tuned settings."""
    interval: tuple[float, float]
    """Infinite when the test pool is too small for any difference to be significant."""
    image_p: float
    corrected_p: float
    """``image_p`` after Holm's correction, where there are several challengers."""

    wins: int
    losses: int
    ties: int
    sign_p: float
    """The paper's test, on every (training set, test set) pair."""
    t_p: float | None
    """The paired t test on the same pairs, if it was asked for."""

    curves_cross: bool
    leads: tuple[int, ...]
    """At each threshold, whose mean curve is higher: 1 the challenger's, -1 the baseline's."""
    images: int
    images_in_sets: int
    units: int
    """The independent parts of the test pool: its groups, or else its images."""
    differing_units: int

    @property
    def explanation(self) -> tuple[str, ...]:
        """Plain sentences, the verdict first."""
        return tuple(filter(None, (_verdict(self), _reach(self), _sign_test(self), _curves(self))))

    @property
    def evidence(self) -> str:
        """The image-level test in brief."""
        text = (
            f"{format_level(self.alpha)} interval {format_interval(self.interval)}, "
            f"p = {format_p(self.image_p)}"
        )
        if self.corrected_p == self.image_p:
            return text
        return f"{text}, or {format_p(self.corrected_p)} after Holm's correction"

    @property
    def detectable(self) -> float:
        """The difference that this pool shows with a power of 80%, by the normal approximation."""
        quantile = NormalDist().inv_cdf
        low, high = self.interval
        return (high - low) / 2 * (1 + quantile(0.8) / quantile(1 - self.alpha / 2))

    @property
    def pool(self) -> str:
        images = count_of(self.images, f"{'simulated ' if self.simulated else ''}test image")
        grouped = self.units < self.images
        return f"{images} in {count_of(self.units, 'group')}" if grouped else images


def verdict_of(difference: float, p: float, alpha: float) -> Verdict:
    if p > alpha:
        return "undecided"
    return "challenger" if difference > 0 else "baseline"


def _verdict(it: Comparison) -> str:
    outcome = {
        "challenger": f"{it.challenger} is better than {it.baseline}",
        "baseline": f"{it.challenger} is worse than {it.baseline}",
        "undecided": f"{it.challenger} against {it.baseline} is undecided",
    }[it.verdict]
    difference = format_difference(it.mean_difference)
    return f"On {it.pool}, {outcome}: {difference} in AUC ({it.evidence})."


def _reach(it: Comparison) -> str:
    """What the verdict speaks of or, without one, what the pool could have shown."""
    if it.verdict != "undecided":
        return (
            "The verdict speaks of these tuned settings on new images of the same kind, "
            "not of the methods in general."
        )
    if it.image_p <= it.alpha:
        return "Alone this would be significant, but not as one of several comparisons."
    unit = "group" if it.units < it.images else "image"
    needed = fewest_units(it.alpha)
    if it.units < needed:
        return (
            f"No difference, however large, can be significant with {count_of(it.units, unit)} "
            f"in the test pool: that takes at least {needed}, so label more."
        )
    if not it.differing_units:
        return "The two score the same on every test image."
    if it.differing_units < needed:
        return (
            f"The two differ on only {count_of(it.differing_units, unit)}, and a significant "
            f"result takes at least {needed}."
        )
    if math.isinf(it.interval[0]):
        return f"The test's sample of swaps is too small to reach alpha = {it.alpha:g}."
    return (
        "Undecided does not mean equal: this pool would show a true difference of about "
        f"{it.detectable:.2g} four times in five, and it takes about four times as many "
        f"{unit}s to halve that."
    )


def _sign_test(it: Comparison) -> str:
    says = verdict_of(it.wins - it.losses, it.sign_p, it.alpha)
    if says == it.verdict:
        return ""
    finding = {
        "challenger": f"favours {it.challenger}",
        "baseline": f"favours {it.baseline}",
        "undecided": "finds no difference",
    }[says]
    pairs = count_of(it.wins + it.losses + it.ties, "pair")
    if it.verdict == "undecided":
        why = (
            f"its {pairs} reuse the same {it.images_in_sets} images, which overstates the evidence"
        )
    elif it.images_in_sets < it.images:
        why = f"its {pairs} hold only {it.images_in_sets} of the {it.images} test images"
    else:
        why = f"it only counts who won its {pairs} of sets, not by how much on each image"
    return f"The sign test of Min et al. {finding} (p = {format_p(it.sign_p)}), but {why}."


def _curves(it: Comparison) -> str:
    if not it.curves_cross:
        return "The mean curves do not cross."
    return (
        f"The mean curves cross: {it.challenger} is ahead at T = {_where(it.leads, 1)}, and "
        f"{it.baseline} at T = {_where(it.leads, -1)}."
    )


def _where(leads: tuple[int, ...], side: int) -> str:
    stretches = [
        [THRESHOLDS[index] for index in indices]
        for lead, indices in groupby(range(len(leads)), leads.__getitem__)
        if lead == side
    ]
    return " and ".join(f"{at[0]} to {at[-1]}" if at[1:] else f"{at[0]}" for at in stretches)
