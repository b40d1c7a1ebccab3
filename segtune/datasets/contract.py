"""What segtune asks of a dataset: named images that load on demand."""

from collections.abc import Callable
from dataclasses import dataclass

from segtune.datasets.frames import FrameReader
from segtune.record import Pool, dataset_title
from segtune.sample import Sample


@dataclass(frozen=True)
class Item:
    name: str
    load: Callable[[], Sample]
    """Reads the image anew, from any thread. A bad file raises a ``UserError`` that names it."""
    group: str | None = None
    """Images of one group, such as frames of a video, stay in one pool."""
    pool: Pool | None = None
    """Set on every item or on none."""


@dataclass(frozen=True)
class Dataset:
    name: str
    items: tuple[Item, ...]
    simulated: bool = False
    notes: tuple[str, ...] = ()
    """Sentences for the user on how the files were read."""
    frames: FrameReader | None = None
    """How a user's images were understood, so that new ones can be read alike."""

    @property
    def title(self) -> str:
        return dataset_title(self.name, self.simulated)
