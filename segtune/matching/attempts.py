"""Running matchers over cases, on several cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from segtune.errors import UserError
from segtune.matching.cases import Case, Cases, Site
from segtune.matching.contract import Matcher
from segtune.matching.descriptors import describe
from segtune.matching.surface import Peak, find_peak
from segtune.parameters import Setting, format_setting
from segtune.progress import Progress
from segtune.segmenters import functions

Result = TypeVar("Result")
_BATCH = 8


class Attempts(NamedTuple):
    """One matcher's answers, case by case."""

    found: NDArray[np.float64]
    """``(cases, 2)``: the patch's row and column in the window, NaN where none was found."""
    surface: NDArray[np.float64] | None
    """``(cases, features)``, if the matcher gives surfaces."""

    def offsets(self, sites: Sequence[Site]) -> NDArray[np.float64]:
        """Each answer's distance from the true place."""
        errors = self.found - [site.truth for site in sites]
        return np.hypot(errors[:, 0], errors[:, 1])

    def right(self, cases: Cases) -> NDArray[np.bool_]:
        return self.offsets(cases.sites) < cases.layout.tolerance


@dataclass(frozen=True)
class Runner:
    """Spreads cases over workers. Each result depends on its own case alone."""

    workers: int = 1
    progress: Progress = field(default_factory=Progress)

    def descriptors(self, cases: Cases) -> NDArray[np.float64]:
        """``(cases, DESCRIPTORS)``"""
        self.progress.begin("Describing the windows", len(cases))
        return np.array(self._map(lambda case: describe(case.window), cases, "threading"))

    def attempts(
        self, matcher: Matcher, settings: Sequence[Setting], cases: Cases, title: str
    ) -> list[Attempts]:
        """For each setting, the matcher's answer in every case."""
        self.progress.begin(title, len(cases))
        # The built-in matchers release the GIL. A user's may not, or may not be safe in threads.
        backend = "threading" if matcher.is_built_in else "loky"
        try:
            by_case = self._map(partial(_peaks, matcher, settings), cases, backend)
        except BrokenExecutor as error:
            raise UserError(
                f"the matcher {matcher.name} crashed its process, or ran out of memory. "
                "Run it with workers=1 to see where."
            ) from error
        return [_gathered(peaks) for peaks in zip(*by_case, strict=True)]

    def _map(self, job: Callable[[Case], Result], cases: Cases, backend: str) -> list[Result]:
        stream = iter(cases)
        batches = iter(lambda: list(islice(stream, _BATCH)), [])
        parallel = Parallel(self.workers, backend=backend, return_as="generator", max_nbytes=None)
        results: list[Result] = []
        for batch in parallel(delayed(_each)(job, batch) for batch in batches):
            results += batch
            self.progress.advance(len(batch))
        return results


def answer(matcher: Matcher, setting: Setting, case: Case) -> NDArray[np.float32] | None:
    """The matcher's surface, position or None for one case, if it keeps the contract."""
    where = f"the matcher {matcher.name}, on {case.site} {format_setting(setting)}".rstrip()
    try:
        result = matcher.function(case.window.copy(), case.patch.copy(), **setting)
    except (Exception, SystemExit) as error:
        raise UserError(f"{where}, failed with {functions.describe(error)}") from error
    if result is None:
        return None
    places = (len(case.window) - len(case.patch) + 1,) * 2
    try:
        values = np.asarray(result, np.float32)
    except (TypeError, ValueError):
        problem = f"a {type(result).__name__} that is no array of numbers"
    else:
        if values.shape in (places, (2,)):
            return values
        problem = f"an array of shape {values.shape}"
    raise UserError(
        f"{where}, returned {problem}. Return a surface of shape {places}, one score for each "
        "place where the patch fits, or the patch's (row, column)."
    )


def _each(job: Callable[[Case], Result], batch: list[Case]) -> list[Result]:
    return [job(case) for case in batch]


def _peaks(matcher: Matcher, settings: Sequence[Setting], case: Case) -> list[Peak]:
    return [find_peak(answer(matcher, setting, case)) for setting in settings]


def _gathered(peaks: Sequence[Peak]) -> Attempts:
    found = np.array([peak.position for peak in peaks], np.float64)
    features = [peak.features for peak in peaks]
    has_surfaces = None not in features and not np.isnan(found).all()
    return Attempts(found, np.array(features) if has_surfaces else None)
