"""What a worker process does: segment, score, and keep stage results for the next setting."""

import copy
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from segtune.evaluation.digests import digest_of
from segtune.evaluation.memory import BoundedCache, size_of
from segtune.evaluation.messages import Batch, Missing, Result
from segtune.parameters import Setting
from segtune.sample import Labels, Sample
from segtune.scoring import Truth, score
from segtune.segmenters import Segmenter
from segtune.segmenters.contract import Stage
from segtune.segmenters.functions import describe

_LARGEST_COMPARED = 2**19  # bytes; hashing more would cost a fast stage more than it saves
_BYTES_PER_ROW = 1024


class _Shared(NamedTuple):
    """An early stage's result. Settings that give an equal one go on under one key."""

    result: Any
    key: Hashable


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
    chain: dict[Hashable, _Shared] = field(default_factory=dict)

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
        image = self.image
        assert image is not None
        remembers = self.share and len(self.stages) > 1 and not batch.keep
        rows, errors, labels = [], {}, None
        start = time.perf_counter()
        for index, setting in enumerate(batch.settings):
            try:
                shared = self._early_stages(image, setting)
                key = _key_after(self.stages[-1], shared, setting)
                if remembers and key in self.cache:
                    rows.append(self.cache.get(key))
                    continue
                labels = self._last_stage(image, shared, setting)
            except (Exception, SystemExit) as error:
                errors[index] = describe(error)
                labels = np.zeros(image.truth.shape, np.uint8)
            rows.append(image.truth.score(labels).counts.rows)
            if remembers and index not in errors:
                self.cache.put(key, rows[-1], _BYTES_PER_ROW)
        seconds = time.perf_counter() - start
        return Result(np.array(rows, np.int32), seconds, errors, labels if batch.keep else None)

    def _early_stages(self, image: _Image, setting: Setting) -> _Shared:
        shared = _Shared(image.input, image.name)
        chain: dict[Hashable, _Shared] = {}
        for stage in self.stages[:-1]:
            key = _key_after(stage, shared, setting)
            if key in self.cache:
                shared = self.cache.get(key)
            elif key in self.chain:
                shared = self.chain[key]
            elif self.share:
                shared = self._kept(stage, shared, setting, key)
            else:
                shared = _Shared(_run(stage, shared, setting), key)
                continue
            chain[key] = shared
        self.chain = chain
        return shared

    def _kept(self, stage: Stage, previous: _Shared, setting: Setting, key: Hashable) -> _Shared:
        result = _run(stage, previous, setting)
        if not stage.pure:  # It may return a buffer that it will write to again.
            result = copy.deepcopy(result)
        size = size_of(result, beyond=previous.result)
        digest = digest_of(result, beyond=previous.result) if size <= _LARGEST_COMPARED else None
        shared = _Shared(result, (previous.key, digest) if digest else key)
        self.cache.put(key, shared, size)
        return shared

    def _last_stage(self, image: _Image, previous: _Shared, setting: Setting) -> Labels:
        rows, columns = image.truth.shape
        return self.segmenter.checked(_run(self.stages[-1], previous, setting), (rows, columns))


def _key_after(stage: Stage, previous: _Shared, setting: Setting) -> Hashable:
    return (previous.key, *[setting.get(name) for name in stage.reads])


def _run(stage: Stage, previous: _Shared, setting: Setting) -> Any:
    return stage(previous.result if stage.pure else copy.deepcopy(previous.result), setting)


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
