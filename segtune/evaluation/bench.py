"""What a worker process does: segment, score, and keep stage results for the next setting."""

import copy
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import cloudpickle
import numpy as np

from segtune.evaluation.memory import BoundedCache, size_of
from segtune.evaluation.messages import Batch, Missing, Result
from segtune.parameters import Setting
from segtune.sample import Labels, Sample
from segtune.scoring import Truth, score
from segtune.segmenters import Segmenter
from segtune.segmenters.functions import describe


@dataclass(frozen=True)
class _Image:
    name: str
    input: Any
    truth: Truth


@dataclass
class Bench:
    """One segmenter and its cached results."""

    segmenter: Segmenter
    cache: BoundedCache
    share: bool
    # The latest setting's results stay at hand even when they exceed the cache's bound.
    image: _Image | None = None
    chain: dict[Hashable, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.stages = self.segmenter.stages

    def turn_to(self, name: str, sample: Sample | None) -> bool:
        """Make this the current image; False if it must be sent first."""
        if name in self.cache:
            self.image = self.cache.get(name)
        elif sample is not None:
            truth = Truth(sample.truth, ignore=sample.ignore)
            self.image = _Image(name, sample.frame.as_input(self.segmenter.input), truth)
            self.cache.put(name, self.image, size_of(self.image))
        return self.image is not None and self.image.name == name

    def run(self, batch: Batch) -> Result:
        assert self.image is not None
        rows, errors, labels = [], {}, None
        start = time.perf_counter()
        for index, setting in enumerate(batch.settings):
            try:
                labels = self._segment(self.image, setting)
            except (Exception, SystemExit) as error:
                errors[index] = describe(error)
                labels = np.zeros(self.image.truth.shape, np.uint8)
            rows.append(self.image.truth.score(labels).counts.rows)
        seconds = time.perf_counter() - start
        return Result(np.array(rows, np.int32), seconds, errors, labels if batch.keep else None)

    def _segment(self, image: _Image, setting: Setting) -> Labels:
        result = image.input
        key: Hashable = image.name
        chain: dict[Hashable, Any] = {}
        for stage in self.stages:
            key = (key, *[setting.get(name) for name in stage.reads])
            if key in self.cache:
                result = self.cache.get(key)
            elif key in self.chain:
                result = self.chain[key]
            else:
                previous = result
                result = stage(previous if stage.pure else copy.deepcopy(previous), setting)
                if not self.share or stage is self.stages[-1]:
                    continue
                if not stage.pure:
                    # It may return a buffer that it will write to again.
                    result = copy.deepcopy(result)
                self.cache.put(key, result, size_of(result, beyond=previous))
            chain[key] = result
        self.chain = chain
        rows, columns = image.truth.shape
        return self.segmenter.checked(result, (rows, columns))


_bench: Bench | None = None


def set_up(batch: Batch) -> None:
    """Load the segmenter in this worker process, if the batch brings it."""
    global _bench
    if _bench is None and batch.setup is not None:
        segmenter = cloudpickle.loads(batch.setup.pickled_segmenter)
        _bench = Bench(segmenter, BoundedCache(batch.setup.cache_bytes), batch.setup.share)
        score([[1]], [[1]])  # Loading the scorer must not count against the time limit.


def serve(batch: Batch) -> Result | Missing:
    """Answer one batch, or say what it must come with."""
    if _bench is None:
        return Missing.SETUP
    if not _bench.turn_to(batch.image, batch.sample):
        return Missing.SAMPLE
    return _bench.run(batch)
