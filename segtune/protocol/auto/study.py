"""The search on one training set: spread, refine, simplify."""

import math
from collections.abc import Generator, Sequence
from typing import TypeAlias

import numpy as np

from segtune.counts import Counts, Objective
from segtune.evaluation.evaluator import Request
from segtune.parameters import Setting
from segtune.protocol.auto.levels import STEPS, Levels, Point
from segtune.protocol.auto.model import Model
from segtune.protocol.study import Problem, Trial

_BATCH = 6
_RACE = 3  # A third of the images decides which third of a batch sees the rest.
_LEADERS = 3
_REFERENCES = 5

_Rounds: TypeAlias = Generator[list[Request], Sequence[Counts], None]


class AutoStudy:
    """Tunes all its parameters at once, in at most ``trials`` trials, from its own images alone."""

    def __init__(self, problem: Problem, trials: int) -> None:
        self._problem = problem
        self._budget = trials
        self._levels = Levels(problem.parameters)
        self._rng = np.random.default_rng(problem.seed)
        self._values: dict[Point, float] = {}
        """Each trial's AUC on the whole set; a guess, for one that was dropped."""
        self._whole: dict[Point, Counts] = {}
        """The counts per image of the trials that saw every image."""
        self._best = self._levels.defaults
        self._generation = 0
        self._ended: list[Trial] = []
        self._rounds = self._search()
        self._requests = next(self._rounds)

    def ask(self) -> list[Request]:
        return self._requests

    def tell(self, counts: Sequence[Counts]) -> list[Trial]:
        self._ended = []
        try:
            self._requests = self._rounds.send(counts)
        except StopIteration:
            self._requests = []
        return self._ended

    def best(self) -> Setting:
        return self._levels.setting(self._best)

    def _search(self) -> _Rounds:
        spare = min(len(self._problem.parameters), self._budget // 4)
        trials = self._budget - spare
        # Every study starts with the same points, so an image that they share is paid for once.
        yield from self._try(self._levels.spread(math.ceil(trials / 2), self._rng))
        yield from self._refine(trials)
        yield from self._simplify(spare)

    def _refine(self, trials: int) -> _Rounds:
        """Race the model's most promising points, ever closer to the leaders."""
        batches = math.ceil((trials - len(self._values)) / _BATCH)
        for batch in range(batches):
            self._generation += 1
            model, step = self._model(), STEPS[len(STEPS) * batch // batches]
            around = self._levels.around(self._leaders(model), step, self._rng)
            if untried := [point for point in around if point not in self._values]:
                count = min(_BATCH, trials - len(self._values))
                picks = model.most_promising(self._levels.positions(untried), count)
                yield from self._race([untried[pick] for pick in picks])

    def _simplify(self, trials: int) -> _Rounds:
        """Give back to its default each of the leader's values that does not clearly help."""
        self._generation += 1
        model = self._model()
        leader = self._best = self._leaders(model)[0]
        changed = [at for at, index in enumerate(leader) if index != self._levels.defaults[at]]
        for _ in range(min(trials, len(changed))):
            options = [self._levels.restored(self._best, at) for at in changed]
            likeliest = int(model.expected(self._levels.positions(options)).argmax())
            del changed[likeliest]
            if (point := options[likeliest]) not in self._whole:
                yield from self._try([point])
            if not _beats(self._whole[leader], self._whole[point], self._problem.objective):
                self._best = point

    def _try(self, points: list[Point]) -> _Rounds:
        counts = yield self._requests_for(points, range(len(self._problem.images)))
        for point, each in zip(points, counts, strict=True):
            self._whole[point] = each
            self._end(point, each)

    def _race(self, points: list[Point]) -> _Rounds:
        """Try all on a few images, and only the best of them on the rest."""
        size, objective = len(self._problem.images), self._problem.objective
        if size == 1:
            yield from self._try(points)
            return
        # The images take turns to go first, so that none steers the search alone.
        count = math.ceil(size / _RACE)
        order = np.roll(range(size), -self._generation * count).tolist()
        few, rest = order[:count], order[count:]
        glances = dict(zip(points, (yield self._requests_for(points, few)), strict=True))
        ranked = sorted(points, key=lambda point: -glances[point].sum().auc(objective))
        survivors = ranked[: math.ceil(len(points) / _RACE)]
        for point, more in zip(survivors, (yield self._requests_for(survivors, rest)), strict=True):
            rows = np.concatenate([glances[point].rows, more.rows])
            self._whole[point] = Counts(rows)[np.argsort(order)]
        handicap = self._handicap(few)
        for point in points:
            if point in survivors:
                self._end(point, self._whole[point])
            else:
                self._end(point, glances[point], handicap)

    def _handicap(self, images: list[int]) -> float:
        """How much less good settings score on these images than on the whole set."""
        objective = self._problem.objective
        good = sorted(self._whole.values(), key=lambda counts: -counts.sum().auc(objective))
        usual = Counts.stack(good[:_REFERENCES]).sum(axis=0)
        return float(usual.sum().auc(objective) - usual[images].sum().auc(objective))

    def _requests_for(self, points: list[Point], images: Sequence[int]) -> list[Request]:
        names = [self._problem.images[at] for at in images]
        return [Request(self._levels.setting(point), names) for point in points]

    def _end(self, point: Point, counts: Counts, handicap: float = 0) -> None:
        trial = Trial(self._levels.setting(point), counts.sum(), counts.shape[0], self._generation)
        self._values[point] = float(trial.counts.auc(self._problem.objective)) + handicap
        self._ended.append(trial)

    def _model(self) -> Model:
        points = list(self._values)
        guessed = np.array([point not in self._whole for point in points])
        return Model(self._levels.positions(points), np.array([*self._values.values()]), guessed)

    def _leaders(self, model: Model) -> list[Point]:
        points = list(self._whole)
        expected = model.expected(self._levels.positions(points))
        return [points[at] for at in np.argsort(-expected, kind="stable")[:_LEADERS]]


def _beats(ours: Counts, theirs: Counts, objective: Objective) -> bool:
    """By more than a standard error over the images. A gain on one of several is not enough."""
    total = ours.sum()
    gains = total.auc(objective) - Counts(total.rows - ours.rows + theirs.rows).auc(objective)
    error = gains.std() / math.sqrt(max(len(gains) - 1, 1))
    return bool(gains.mean() > error + 1e-12)
