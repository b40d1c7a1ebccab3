"""Everything that a tuning run leaves behind, with exact counts.

The rule, the comparisons and the report read a ``Record`` and never the images.
"""

from dataclasses import dataclass, field
from typing import Annotated, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from segtune.counts import THRESHOLDS, Counts, Objective
from segtune.parameters import Parameter, Setting

Pool: TypeAlias = Literal["train", "validation", "test"]
POOLS: tuple[Pool, ...] = get_args(Pool)

StoredCounts: TypeAlias = Annotated[
    Counts,
    GetPydanticSchema(
        lambda *_: core_schema.no_info_plain_validator_function(
            lambda rows: Counts(np.array(rows, dtype=np.int64)),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda counts: counts.rows.tolist()
            ),
        )
    ),
]


def dataset_title(name: str, simulated: bool) -> str:
    return f"{name} (simulated)" if simulated else name


@dataclass(frozen=True)
class Splits:
    """Three disjoint pools of image names, and the sets drawn from each."""

    pools: dict[Pool, tuple[str, ...]]
    sets: dict[Pool, tuple[tuple[str, ...], ...]]
    groups: dict[str, str] = field(default_factory=dict)
    """Each image's group, where the dataset has groups."""

    def by_set(self, pool: Pool, by_image: Counts) -> Counts:
        """Turn counts whose last axis is the pool's images into counts per set."""
        position = {name: index for index, name in enumerate(self.pools[pool])}
        sums = [
            by_image[..., [position[name] for name in names]].sum().rows
            for names in self.sets[pool]
        ]
        return Counts(np.stack(sums, axis=-2))


@dataclass(frozen=True)
class Visit:
    """One trial of a search."""

    setting: Setting
    """The trained parameters only."""
    value: float
    generation: int


@dataclass(frozen=True)
class Training:
    """The outcome of training the same parameters on every training set."""

    names: tuple[str, ...]
    """The parameters that were trained; the others kept their defaults."""
    settings: tuple[Setting, ...]
    """The best whole setting of each training set."""
    train: StoredCounts
    """``(settings,)``: each setting, summed over its own training set."""
    validation: StoredCounts
    """``(settings, validation images)``"""
    trials: int
    visits: tuple[Visit, ...]
    """The search on the first training set."""


@dataclass(frozen=True)
class Failure:
    """An (image, setting) on which the segmenter failed. It scored as nothing found."""

    image: str
    setting: Setting
    kind: Literal["exception", "crash", "timeout"]
    cause: str


@dataclass(frozen=True)
class Record:
    """A finished tuning run."""

    run_id: str
    dataset: str
    simulated: bool
    fingerprint: str
    """Of the images' names, pixels and truth."""
    segmenter: str
    parameters: tuple[Parameter, ...]
    """In the order in which they were trained."""
    sampler: str
    seed: int
    objective: Objective
    splits: Splits
    trainings: tuple[Training, ...]
    """By rising number of parameters. Without the rule there is one."""
    alpha: float | None
    """The level of the parameter-count rule; None when the number was given, not chosen."""
    max_params: int
    """The most parameters that the rule could have kept."""
    n_params: int
    recommended: Setting
    default_validation: StoredCounts
    """``(validation images,)``"""
    test: StoredCounts
    """``(kept settings, test images)``"""
    default_test: StoredCounts
    """``(test images,)``"""
    recommended_test: StoredCounts
    """``(test images,)``"""
    evaluations: int
    """Segmenter calls made."""
    failures: tuple[Failure, ...] = ()
    importance: dict[str, float] = field(default_factory=dict)
    """Each parameter's effect on the training AUC, when the order came from a screening."""
    notes: tuple[str, ...] = ()
    """What the dataset said about how it was read."""
    thresholds: tuple[float, ...] = THRESHOLDS

    @property
    def kept(self) -> Training:
        return next(each for each in self.trainings if len(each.names) == self.n_params)

    @property
    def trials(self) -> int:
        return sum(training.trials for training in self.trainings)

    @property
    def dataset_title(self) -> str:
        return dataset_title(self.dataset, self.simulated)

    @property
    def train_auc(self) -> NDArray[np.float64]:
        """``(training sets,)``"""
        return self.kept.train.auc(self.objective)

    @property
    def test_auc(self) -> NDArray[np.float64]:
        """``(training sets, test sets)``"""
        return self.splits.by_set("test", self.test).auc(self.objective)

    @property
    def default_test_auc(self) -> float:
        """The untuned defaults' mean over the same test sets."""
        return float(self.splits.by_set("test", self.default_test).auc(self.objective).mean())
