"""Every result of a job, compactly."""

import io
import json
from collections.abc import Sequence

import numpy as np

from segtune.counts import ROW_SIZE, Counts
from segtune.evaluation.journal import Entry, Key
from segtune.record import Failure


class Ledger:
    def __init__(self, parameter_names: Sequence[str]) -> None:
        self._names = tuple(parameter_names)
        self._index: dict[Key, dict[str, int]] = {}
        self._rows = np.empty((1024, ROW_SIZE), np.int32)
        self._failures: dict[tuple[str, Key], Failure] = {}
        self.evaluations = 0
        self.seconds = 0.0

    def add(self, entry: Entry) -> None:
        start, self.evaluations = self.evaluations, self.evaluations + len(entry.keys)
        self.seconds += entry.seconds
        if self.evaluations > len(self._rows):
            self._rows = np.resize(self._rows, (self.evaluations * 3 // 2, ROW_SIZE))
        self._rows[start : self.evaluations] = entry.rows
        for row, key in enumerate(entry.keys, start):
            self._index.setdefault(key, {})[entry.image] = row
        for index, kind, cause in entry.failures:
            setting = dict(zip(self._names, entry.keys[index], strict=True))
            self._failures[entry.image, entry.keys[index]] = Failure(
                entry.image, setting, kind, cause
            )

    def lacking(self, key: Key, images: Sequence[str]) -> list[str]:
        known = self._index.get(key, ())
        return [image for image in images if image not in known]

    def counts(self, key: Key, images: Sequence[str]) -> Counts:
        known = self._index[key]
        return Counts(self._rows[[known[image] for image in images]])

    def spread(self, count: int) -> list[tuple[str, Key]]:
        """Some successful evaluations, from all over the job. Those that found most tell most."""
        pairs = [
            (row, image, key)
            for key, known in self._index.items()
            for image, row in known.items()
            if (image, key) not in self._failures
        ]
        found, step = Counts(self._rows).of("correct")[:, 0], len(pairs) / max(count, 1)
        parts = [pairs[round(at * step) : round((at + 1) * step)] for at in range(count)]
        return [max(part, key=lambda pair: found[pair[0]])[1:] for part in parts if part]

    @property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(self._failures[pair] for pair in sorted(self._failures, key=repr))

    def to_npz(self) -> bytes:
        """Row ``k`` of ``counts`` is for ``images[image[k]]`` and ``settings[setting[k]]``."""
        keys = sorted(self._index, key=repr)
        images = sorted({image for known in self._index.values() for image in known})
        position = {image: index for index, image in enumerate(images)}
        setting, image, row = np.array(
            [
                (number, position[image], row)
                for number, key in enumerate(keys)
                for image, row in sorted(self._index[key].items())
            ],
            np.int32,
        ).T
        file = io.BytesIO()
        np.savez_compressed(
            file,
            counts=self._rows[row],
            image=image,
            setting=setting,
            images=images,
            settings=[
                json.dumps(dict(zip(self._names, key, strict=True))).encode() for key in keys
            ],
        )
        return file.getvalue()
