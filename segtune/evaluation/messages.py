"""What passes between the coordinator and a worker."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from segtune.parameters import Setting
from segtune.sample import Labels, Sample


@dataclass(frozen=True)
class Setup:
    pickled_segmenter: bytes
    cache_bytes: int
    share: bool


@dataclass(frozen=True)
class Batch:
    """Some settings to try on one image. The bulky fields are sent only when asked for."""

    image: str
    settings: tuple[Setting, ...]
    keep: bool = False
    """Run the last stage whatever is known, and return the last setting's labels too."""
    setup: Setup | None = None
    sample: Sample | None = None


class Missing(Enum):
    SETUP = auto()
    SAMPLE = auto()


@dataclass(frozen=True)
class Result:
    rows: NDArray[np.int32]
    """The counts of each setting."""
    seconds: float
    errors: dict[int, str]
    """The exceptions, by the setting's index. Those settings scored as nothing found."""
    labels: Labels | None = None


@dataclass(frozen=True)
class Death:
    """The worker process ended, or was ended, during a batch."""

    kind: Literal["crash", "timeout"]
    cause: str


class Worker(Protocol):
    def run(self, batch: Batch, time_limit: float) -> Result | Missing | Death: ...


class Workers(Protocol):
    batch_seconds: float
    """Long enough to hide a round trip, and short enough to lose little in a crash."""

    def available(self) -> list[Worker]:
        """Those that can take batches now. Each stays the same object from call to call."""

    def close(self) -> None:
        """End all work, at once."""
