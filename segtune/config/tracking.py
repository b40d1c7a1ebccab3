"""The ``tracking`` keys."""

from dataclasses import dataclass

from segtune.config.files import Keys, with_defaults
from segtune.config.validation import call_with
from segtune.tracking.location import Location


@dataclass(frozen=True)
class Tracking:
    uri: str | None
    artifacts: str | None
    trial_runs: bool

    @property
    def location(self) -> Location:
        return Location.of(self.uri, self.artifacts)


def load_tracking(keys: Keys) -> Tracking:
    keys = with_defaults("tracking", keys)
    paths = {name: str(keys[name]) for name in ("uri", "artifacts") if keys[name] is not None}
    return call_with(Tracking, keys | paths, "tracking")
