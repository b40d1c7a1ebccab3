"""Which worker takes which evaluations next."""

import threading
from collections import defaultdict
from collections.abc import Mapping

from segtune.evaluation.journal import Key
from segtune.evaluation.messages import Worker

_LARGEST_BATCH = 200
_LEAST_SECONDS_WORTH_SHARING = 0.03


class Backlog:
    """Hands out batches, keeping each image with the workers that hold its stage results."""

    def __init__(self, batch_seconds: float) -> None:
        self._batch_seconds = batch_seconds
        self._left = 0
        self._workers = 1
        self._lock = threading.Lock()
        self._pending: dict[str, list[Key]] = {}
        self._holders: defaultdict[str, list[Worker]] = defaultdict(list)
        self._first_seconds: dict[str, float] = {}
        self._seconds_each = batch_seconds

    def fill(self, tasks: Mapping[str, list[Key]], workers: list[Worker]) -> None:
        """Each image's tasks come in an order in which neighbours share early stages."""
        with self._lock:
            # The largest first, so that the workers finish together.
            self._pending = dict(sorted(tasks.items(), key=lambda entry: -len(entry[1])))
            self._left, self._workers = sum(map(len, tasks.values())), len(workers)
            for holders in self._holders.values():
                holders[:] = [worker for worker in holders if worker in workers]

    def clear(self) -> None:
        with self._lock:
            self._pending = {}

    def take(self, worker: Worker) -> tuple[str, list[Key]] | None:
        with self._lock:
            image = self._image_for(worker)
            if image is None:
                return None
            holders, tasks = self._holders[image], self._pending[image]
            if worker not in holders:
                holders.append(worker)
            size = min(int(self._batch_seconds / self._seconds_each), _LARGEST_BATCH)
            # Smaller towards the end, so that no worker waits long for another.
            size = max(1, min(size, len(tasks) // len(holders) + 1, self._left // self._workers))
            # Two workers on one image start from opposite ends, so as to repeat no stage.
            part = slice(-size, None) if holders.index(worker) % 2 else slice(size)
            batch = tasks[part]
            del tasks[part]
            self._left -= len(batch)
            if not tasks:
                del self._pending[image]
            return image, batch

    def note_time(self, image: str, tasks: int, seconds: float) -> None:
        with self._lock:
            self._first_seconds.setdefault(image, seconds / tasks)
            self._seconds_each = max((self._seconds_each + seconds / tasks) / 2, 1e-6)

    def _image_for(self, worker: Worker) -> str | None:
        for image in self._pending:
            if worker in self._holders[image] or not self._holders[image]:
                return image
        # Joining in means repeating an image's early stages, which must pay.
        worthwhile = {
            image: seconds
            for image, tasks in self._pending.items()
            if (seconds := len(tasks) * self._seconds_each / len(self._holders[image]))
            > max(_LEAST_SECONDS_WORTH_SHARING, self._first_seconds.get(image, 0))
        }
        return max(worthwhile, key=worthwhile.__getitem__, default=None)
