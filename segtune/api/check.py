"""A dry run: are the data and the segmenter sound, and how long would tuning take?"""

from dataclasses import dataclass
from pathlib import Path

from segtune.api.output import write_file
from segtune.api.pictures import pictures_of
from segtune.api.plan import Plan, make_plan
from segtune.config.datasets import DatasetLike
from segtune.config.engine import load_engine
from segtune.config.files import Keys, Reference
from segtune.config.segmenters import SegmenterLike
from segtune.errors import UserError
from segtune.evaluation.evaluator import Evaluator, Request
from segtune.parameters import Parameter, Value
from segtune.progress import Progress

_IMAGES = 3


@dataclass(frozen=True)
class Probe:
    """One parameter at one end of its range, with the others at their defaults."""

    parameter: str
    value: Value
    auc: float
    seconds: float
    """Per image, with earlier stages shared."""
    changes_counts: bool
    failure: str | None


@dataclass(frozen=True)
class Checked:
    dataset: str
    simulated: bool
    segmenter: str
    pools: dict[str, int]
    images_tried: list[str]
    default_auc: float
    probes: list[Probe]
    most_trials: int
    least_seconds: float
    """For the segmenter calls, if the rule stops at its first chance."""
    most_seconds: float
    preview: str


def check(
    dataset: DatasetLike = "sim_planar",
    segmenter: SegmenterLike = "ub",
    *,
    output: str | Path = "preview.png",
    sampler: Reference = "hill_climb",
    protocol: Keys = None,
    seed: int = 0,
    workers: int | None = None,
    engine: Keys = None,
    progress: Progress | None = None,
) -> Checked:
    """Read every image, and try the defaults and each range's ends on a few training images."""
    plan, machines = (
        make_plan(dataset, segmenter, sampler, protocol, seed),
        load_engine(engine, workers),
    )
    progress, method = progress or Progress(), plan.segmenter
    with Evaluator(plan.dataset, method, machines, progress) as evaluator:
        survey = plan.survey(machines.workers, progress)
        train = [name for name in plan.splits.pools["train"] if name not in survey.without_regions]
        images = train[:_IMAGES]
        default = evaluator.try_defaults(images).sum()
        progress.begin("Trying each range's ends", len(method.parameters))
        probes = []
        for parameter in method.parameters:
            probes += [_probe(plan, evaluator, images, parameter, end) for end in _ends(parameter)]
            progress.advance(1)
        previews = pictures_of(plan, evaluator, images[:1], method.defaults)
        parallel = evaluator.dispatcher.worker_count
    if not previews:
        raise UserError(f"{method.name} ran on {images[0]} at its defaults once, but not twice.")
    write_file(Path(output), previews[images[0]], "output")
    seconds = _seconds_by_size(plan, probes)
    stops_early = plan.protocol.stop_early
    return Checked(
        dataset=plan.dataset.name,
        simulated=plan.dataset.simulated,
        segmenter=method.name,
        pools={pool: len(names) for pool, names in plan.splits.pools.items()},
        images_tried=images,
        default_auc=float(default.auc(plan.protocol.objective)),
        probes=probes,
        most_trials=plan.most_trials,
        least_seconds=sum(seconds[:2] if stops_early else seconds) / parallel,
        most_seconds=sum(seconds) / parallel,
        preview=str(output),
    )


def _ends(parameter: Parameter) -> list[Value]:
    if parameter.low is None or parameter.high is None:
        return list(parameter.options)
    return [parameter.low, parameter.high]


def _probe(
    plan: Plan, evaluator: Evaluator, images: list[str], parameter: Parameter, value: Value
) -> Probe:
    defaults, ledger = plan.segmenter.defaults, evaluator.ledger
    setting = defaults | {parameter.name: value}
    before = ledger.seconds
    counts, default = evaluator.evaluate([Request(setting, images), Request(defaults, images)])
    return Probe(
        parameter=parameter.name,
        value=value,
        auc=float(counts.sum().auc(plan.protocol.objective)),
        seconds=(ledger.seconds - before) / len(images),
        changes_counts=counts != default,
        failure=next((each.cause for each in ledger.failures if each.setting == setting), None),
    )


def _seconds_by_size(plan: Plan, probes: list[Probe]) -> list[float]:
    """The segmenter's time for each number of parameters that may be trained."""
    parameters, splits = plan.segmenter.parameters, plan.splits
    sets = splits.sets["train"]
    # On a lattice the sets try mostly the same settings; other samplers share none.
    shares = plan.sampler.trials is None
    calls_per_trial = len(set().union(*sets)) if shares else sum(map(len, sets))
    checks = len(sets) * len(splits.pools["validation"])
    seconds = []
    for n in plan.protocol.sizes(parameters, plan.sampler):
        # Most trials differ from the one before only in the cheapest parameter being trained.
        times = [
            [probe.seconds for probe in probes if probe.parameter == each.name and probe.seconds]
            for each in parameters[:n]
        ]
        means = [sum(some) / len(some) for some in times if some] or [0]
        calls = plan.sampler.estimated_trials(parameters[:n]) * calls_per_trial
        seconds.append(calls * (min(means) if shares else max(means)) + checks * max(means))
    return seconds
