"""Everything that a tuning job needs, checked before any work starts."""

from dataclasses import asdict, dataclass

from pydantic import NonNegativeInt

from segtune.config.datasets import DatasetLike, load_dataset, reading_keys
from segtune.config.files import Keys, Reference, Tree
from segtune.config.protocol import load_protocol, load_sampler
from segtune.config.segmenters import SegmenterLike, load_segmenter
from segtune.config.validation import checked
from segtune.datasets import Dataset
from segtune.datasets.remembering import remembering
from segtune.datasets.survey import Survey, survey
from segtune.progress import Progress
from segtune.protocol.run import Protocol
from segtune.protocol.search import SamplerChoice
from segtune.protocol.splits import check_splits, draw_splits
from segtune.record import Splits
from segtune.segmenters import Segmenter


@dataclass(frozen=True)
class Plan:
    dataset: Dataset
    segmenter: Segmenter
    sampler: SamplerChoice
    protocol: Protocol
    seed: int
    splits: Splits
    most_trials: int
    config: Tree
    """The keys that make this plan again; None for what came as a Python object."""

    def survey(self, threads: int, progress: Progress) -> Survey:
        """Read every image, and refuse bad files and leaks."""
        found = survey(self.dataset, self.segmenter.input, threads=threads, progress=progress)
        check_splits(self.splits, found)
        return found


def make_plan(
    dataset: DatasetLike, segmenter: SegmenterLike, sampler: Reference, protocol: Keys, seed: object
) -> Plan:
    rules = load_protocol(protocol)
    whole_seed = checked(NonNegativeInt, seed, "seed")
    choice, sampler_keys = load_sampler(sampler)
    method, segmenter_keys = load_segmenter(segmenter)
    most_trials = rules.estimated_trials(method.parameters, choice)
    images, dataset_keys = load_dataset(dataset)
    splits = draw_splits(images, seed=whole_seed, sets=rules.sets, set_size=rules.set_size)
    config = {
        "dataset": dataset_keys,
        "segmenter": segmenter_keys,
        "sampler": sampler_keys,
        "protocol": asdict(rules),
        "seed": whole_seed,
    }
    if dataset_keys is None and images.frames:
        config["frames"] = reading_keys(images.frames)
    return Plan(remembering(images), method, choice, rules, whole_seed, splits, most_trials, config)
