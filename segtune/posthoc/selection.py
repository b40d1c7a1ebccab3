"""The parameter-count rule: train one more parameter while that wins on the validation sets."""

from collections.abc import Sequence
from dataclasses import dataclass

from segtune.counts import Objective
from segtune.posthoc.images import image_test
from segtune.posthoc.phrases import count_of, format_p
from segtune.record import Record, Splits, Training
from segtune.stats import check_alpha, sign_test


@dataclass(frozen=True)
class Step:
    """Training ``n`` parameters against ``n - 1``, over every (setting, validation set) pair."""

    n: int
    wins: int
    losses: int
    ties: int
    p: float
    """Of the sign test, which decides."""
    image_p: float
    """Of the stricter image-level test, for information."""


@dataclass(frozen=True)
class Selection:
    n_params: int
    """The number to keep or, while ``needs`` is set, the best so far."""
    steps: tuple[Step, ...]
    needs: int | None
    """The number that the rule would have to see trained next; None once it has decided."""
    reason: str


def choose_n_params(
    trainings: Sequence[Training],
    splits: Splits,
    *,
    objective: Objective,
    alpha: float,
    max_params: int,
) -> Selection:
    """Apply the rule as far as ``trainings`` allow. It ignores those beyond its first refusal."""
    check_alpha(alpha)
    trained = {len(training.names): training for training in trainings}
    steps: list[Step] = []
    for n in range(1, max_params + 1):
        if n not in trained:
            return Selection(n - 1, tuple(steps), n, _undecided(n))
        if n > 1:
            step = _step(trained[n - 1], trained[n], splits, objective, alpha)
            steps.append(step)
            if step.wins <= step.losses or step.p > alpha:
                return Selection(n - 1, tuple(steps), None, _refused(step, trained[n], alpha))
    return Selection(max_params, tuple(steps), None, _exhausted(max_params))


def select(record: Record, *, alpha: float | None = None) -> Selection:
    """Apply the rule again to a finished run, by default at the run's own level."""
    if record.alpha is None:
        reason = (
            f"Trained {count_of(record.n_params, 'parameter')} at once, as asked, "
            "so the rule did not choose their number."
        )
        return Selection(record.n_params, (), None, reason)
    return choose_n_params(
        record.trainings,
        record.splits,
        objective=record.objective,
        alpha=record.alpha if alpha is None else alpha,
        max_params=record.max_params,
    )


def _step(
    fewer: Training, more: Training, splits: Splits, objective: Objective, alpha: float
) -> Step:
    before, after = fewer.validation, more.validation
    gains = splits.by_set("validation", after).auc(objective)
    gains -= splits.by_set("validation", before).auc(objective)
    by_image = image_test(before, after, splits, "validation", objective=objective, alpha=alpha)
    return Step(len(more.names), *sign_test(gains), by_image.p)


def _refused(step: Step, training: Training, alpha: float) -> str:
    worse = step.losses > step.wins and step.p <= alpha
    return (
        f"Kept {count_of(step.n - 1, 'parameter')}: training {training.names[-1]} as well "
        f"{'did worse' if worse else 'brought no significant gain'} on the validation sets "
        f"({step.wins} won, {step.losses} lost, {step.ties} tied; p = {format_p(step.p)})."
    )


def _exhausted(n: int) -> str:
    if n == 1:
        return "Kept 1 parameter: the run could train no more."
    return (
        f"Kept {n} parameters, the most that the run could train: "
        "each one added brought a significant gain on the validation sets."
    )


def _undecided(n: int) -> str:
    return (
        f"The best so far is {count_of(n - 1, 'parameter')}, but the rule would next need "
        f"{n}, which this run did not train: tune again with protocol.stop_early=false."
    )
