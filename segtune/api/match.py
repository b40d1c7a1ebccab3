"""Scene matching: a study of matchers, and the later use of its predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, PositiveFloat

from segtune.api.output import check_report_target, write_report
from segtune.config.engine import load_workers
from segtune.config.files import Keys, Tree
from segtune.config.match import MatcherLike, load_matcher, matcher_config, matcher_configs
from segtune.config.tracking import load_tracking
from segtune.errors import UserError, suggestion
from segtune.matching import runs
from segtune.matching.as_json import forecast_json, study_json
from segtune.matching.attempts import Runner
from segtune.matching.cases import Layout, cut_cases
from segtune.matching.contract import Matcher
from segtune.matching.forecast import Forecast, Trained, run_forecast
from segtune.matching.pairs import NoData, folder_pairs
from segtune.matching.report import forecast_report, study_report
from segtune.matching.simulated import simulated_pairs
from segtune.matching.study import Study, run_study
from segtune.progress import Progress
from segtune.tracking.jobs import read_config
from segtune.tracking.location import Location
from segtune.tracking.store import Store


@dataclass(frozen=True)
class MatchRun:
    """The result of ``match``."""

    run_id: str
    study: Study = field(repr=False)
    location: Location = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {"run_id": self.run_id, **study_json(self.study)}


@dataclass(frozen=True)
class ForecastRun:
    """The result of ``predict_matches``."""

    run_id: str
    forecast: Forecast = field(repr=False)
    location: Location = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {"run_id": self.run_id, **forecast_json(self.forecast)}


def match(
    pairs: str | Path | None = None,
    matcher: MatcherLike | None = None,
    *,
    against: Any = None,
    tune: bool = False,
    patch: int = 80,
    window: int = 240,
    tolerance: PositiveFloat = 3.0,
    band: NonNegativeInt | None = None,
    nodata: NoData = "auto",
    seed: NonNegativeInt = 0,
    workers: int | None = None,
    output: str | Path | None = None,
    tracking: Keys = None,
    progress: Progress | None = None,
) -> MatchRun:
    """Measure how often matchers are right, learn to predict when, and log it all to MLflow.

    ``pairs`` holds ``reference/`` and ``sensed/``; without it the pairs are simulated.
    ``against`` is one more matcher, a list of them, or ``all``. The rest are the command's keys.
    """
    if output is not None:
        check_report_target(Path(output))
    configs = matcher_configs(matcher, against)
    matchers = [load_matcher(keys) for keys in configs]
    layout, location = Layout(patch, window, tolerance), load_tracking(tracking).location
    runner = Runner(load_workers(workers), progress or Progress())
    scenes = folder_pairs(Path(pairs), band=band, nodata=nodata) if pairs else simulated_pairs()
    cases = cut_cases(scenes, layout, seed=seed, workers=runner.workers)
    store = Store(location, create=True)
    study = run_study(cases, matchers, runner, seed=seed, tune=tune)

    config: Tree = _source(pairs, band, nodata, seed) | {"tune": tune}
    config["matchers"] = {
        each.name: None if callable(keys["function"]) else keys
        for each, keys in zip(matchers, configs, strict=True)
    }
    run = runs.start_run(store, runs.STUDY, ", ".join(config["matchers"]), cases, config)
    result = MatchRun(run.id, study, location)
    with run.running():
        report = study_report(study, run.id)
        runs.log_study(run, study, result.to_json(), report)
    if output is not None:
        write_report(report, Path(output))
    return result


def predict_matches(
    run: MatchRun | str,
    pairs: str | Path,
    matcher: MatcherLike | None = None,
    *,
    band: NonNegativeInt | None = None,
    nodata: NoData = "auto",
    seed: NonNegativeInt = 0,
    workers: int | None = None,
    output: str | Path | None = None,
    tracking: Keys = None,
    progress: Progress | None = None,
) -> ForecastRun:
    """Match new pairs, and say by a run's predictors which of the matches are likely right.

    ``run`` is what ``match`` returned, its id, or ``last``. A ``matcher`` picks one of the run's,
    and says where its code is now.
    """
    if output is not None:
        check_report_target(Path(output))
    if isinstance(run, MatchRun):
        location, run = run.location, run.run_id
    else:
        location = load_tracking(tracking).location
    store = Store(location)
    source = runs.finished_study(store, run)
    trained = runs.read_trained(source)
    matchers = _matchers_of(trained, read_config(source)["matchers"], matcher)
    runner = Runner(load_workers(workers), progress or Progress())
    scenes = folder_pairs(Path(pairs), band=band, nodata=nodata)
    cases = cut_cases(scenes, trained.layout, seed=seed, workers=runner.workers, labelled=False)
    forecast = run_forecast(cases, trained, matchers, runner)

    config = _source(pairs, band, nodata, seed) | {"run": source.id}
    logged = runs.start_run(store, runs.FORECAST, f"predicted by {source.name}", cases, config)
    result = ForecastRun(logged.id, forecast, location)
    with logged.running():
        report = forecast_report(forecast)
        runs.log_forecast(logged, forecast, result.to_json(), report)
    if output is not None:
        write_report(report, Path(output))
    return result


def _source(pairs: str | Path | None, band: int | None, nodata: NoData, seed: int) -> Tree:
    folder = str(Path(pairs).resolve()) if pairs else None
    return {"pairs": folder, "band": band, "nodata": nodata, "seed": seed}


def _matchers_of(trained: Trained, logged: Tree, given: MatcherLike | None) -> Sequence[Matcher]:
    if given is None and None in logged.values():
        raise UserError(
            "matcher: the run's was a Python object, which is not logged. Give it again."
        )
    configs = logged.values() if given is None else [matcher_config(given)]
    matchers = [load_matcher(keys) for keys in configs]
    for matcher in matchers:
        name = matcher.name
        if name not in trained.matchers:
            raise UserError(f"matcher: the run has no {name}. {suggestion(name, logged)}")
        if given is None and matcher.source != trained.matchers[name].source:
            raise UserError(
                f"matcher: the code of {name} has changed since its predictors were trained. Train "
                "them again or, if it matches as before, give its YAML file as matcher."
            )
    return matchers
