"""A dry run: are the data and the segmenter sound, and how long would tuning take?"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from segtune.api.output import check_preview_target, write_file
from segtune.api.pictures import pictures_of
from segtune.api.plan import Plan, make_plan
from segtune.config.datasets import DatasetLike
from segtune.config.engine import load_engine
from segtune.config.files import Keys, Reference
from segtune.config.segmenters import SegmenterLike, described
from segtune.errors import UserError
from segtune.evaluation.evaluator import Evaluator, Request
from segtune.parameters import Parameter, Value
from segtune.posthoc.cautions import single_region_notes
from segtune.progress import Progress
from segtune.sample import Frame, InputKind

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
    true_regions: float
    found_regions: float
    """Per image, at the defaults."""
    notes: list[str]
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
    parameters: Keys = None,
    input: InputKind | None = None,
    output: str | Path = "preview.png",
    sampler: Reference = "hill_climb",
    protocol: Keys = None,
    seed: int = 0,
    workers: int | None = None,
    engine: Keys = None,
    progress: Progress | None = None,
) -> Checked:
    """Read every image, and try the defaults and each range's ends on a few training images."""
    check_preview_target(Path(output))
    plan = make_plan(dataset, described(segmenter, parameters, input), sampler, protocol, seed)
    machines = load_engine(engine, workers)
    progress, method = progress or Progress(), plan.segmenter
    with Evaluator(plan.dataset, method, machines, progress) as evaluator:
        survey = plan.survey(machines.workers, progress)
        train = [name for name in plan.splits.pools["train"] if name not in survey.without_regions]
        images = train[:_IMAGES]
        default = evaluator.try_defaults(images)
        progress.begin("Trying each range's ends", len(method.parameters))
        probes = []
        for parameter in method.parameters:
            probes += [_probe(plan, evaluator, images, parameter, end) for end in _ends(parameter)]
            progress.advance(1)
        previews = pictures_of(plan, evaluator, images[:1], method.defaults)
        parallel = len(evaluator.dispatcher.workers)
        frame = evaluator.dispatcher.load(images[0]).frame
        if change := evaluator.first_change() if previews else images[0]:
            raise UserError(
                f"{method.name} gave two different results on {change}. Tuning needs the same "
                "result for the same arguments: seed its random numbers."
            )
    write_file(Path(output), previews[images[0]], "output")
    seconds = _seconds_by_size(plan, probes)
    stops_early = plan.protocol.stop_early
    return Checked(
        dataset=plan.dataset.name,
        simulated=plan.dataset.simulated,
        segmenter=method.name,
        pools={pool: len(names) for pool, names in plan.splits.pools.items()},
        images_tried=images,
        default_auc=float(default.sum().auc(plan.protocol.objective)),
        true_regions=float(default.truth_regions.mean()),
        found_regions=float(default.found_regions.mean()),
        notes=[*_depth_notes(images[0], frame), *single_region_notes(default)],
        probes=probes,
        most_trials=plan.most_trials,
        least_seconds=sum(seconds[:2] if stops_early else seconds) / parallel,
        most_seconds=sum(seconds) / parallel,
        preview=str(output),
    )


def _depth_notes(name: str, frame: Frame) -> Iterator[str]:
    """What gives a wrong scale or camera away."""
    if frame.depth is not None and (measured := frame.depth[np.isfinite(frame.depth)]).size:
        near, far = np.percentile(measured, [1, 99])
        yield f"Most depths in {name} lie from {near:,.0f} to {far:,.0f} mm. Is that right?"
    rows, columns = frame.shape
    camera = frame.camera
    if camera and max(abs(camera.cx / columns - 0.5), abs(camera.cy / rows - 0.5)) > 0.2:
        yield (
            f"The camera's centre, ({camera.cx:g}, {camera.cy:g}), is far from the middle of this "
            f"{columns}x{rows} image. Unless that was cropped, check dataset.camera."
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
    # On a lattice the sets try mostly the same settings, and under auto about half.
    shares = plan.sampler.trials is None
    unshared = sum(map(len, sets)) / (2 if plan.sampler.is_auto else 1)
    calls_per_trial = len(set().union(*sets)) if shares else unshared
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
