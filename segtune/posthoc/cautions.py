"""What to know about a run before trusting its result."""

from collections import Counter
from collections.abc import Iterator

from segtune.counts import Counts
from segtune.parameters import defaults_of, format_value
from segtune.record import Record


def edge_notes(record: Record) -> Iterator[str]:
    """Parameters that tuning pushed to an end of their range: the best may lie beyond it."""
    settings = record.kept.settings
    for parameter in record.parameters:
        if parameter.name not in record.kept.names:
            continue
        edges: Counter[str | None] = Counter(parameter.edge_at(s[parameter.name]) for s in settings)
        for edge, value in (("low", parameter.low), ("high", parameter.high)):
            recommended = record.recommended[parameter.name] == value != parameter.default
            if value is None or value == 0 == parameter.default:  # It was left off.
                continue
            if recommended or 2 * edges[edge] >= len(settings):
                yield (
                    f"{parameter.name} is at the {edge} edge of its range, {format_value(value)}, "
                    f"in {edges[edge]} of {len(settings)} tuned settings. Consider widening it."
                )


def unused_image_notes(record: Record) -> Iterator[str]:
    """Pools of which the sets leave most images unused."""
    for pool, names in record.splits.pools.items():
        used = len(set().union(*record.splits.sets[pool]))
        if 2 * used < len(names):
            yield (
                f"The {pool} sets hold only {used} of that pool's {len(names)} images. "
                "Raise protocol.set_size to use more."
            )


def single_region_notes(by_image: Counts) -> Iterator[str]:
    """A foreground mask given as the result is one region, and scores next to nothing."""
    if by_image.found_regions.max() == 1 and by_image.truth_regions.mean() >= 2:
        yield (
            "Each result is a single region at most, while the truth has several. If it is a "
            "foreground mask, give each piece a label, as scipy.ndimage.label does."
        )


def default_notes(record: Record) -> Iterator[str]:
    settings = record.kept.settings
    if same := settings.count(defaults_of(record.parameters)):
        yield f"The defaults were kept for {same} of the {len(settings)} training sets."


def run_notes(record: Record) -> list[str]:
    return [
        *single_region_notes(record.test),
        *default_notes(record),
        *edge_notes(record),
        *unused_image_notes(record),
    ]
