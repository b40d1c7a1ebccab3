"""Matching runs in the store. They have kinds and experiments of their own, apart from tuning."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import yaml
from pydantic import TypeAdapter

from segtune.errors import UserError
from segtune.matching import sentences
from segtune.matching.cases import Cases
from segtune.matching.forecast import Forecast, Trained
from segtune.matching.study import Outcome, Study
from segtune.report.page import Report
from segtune.tracking.jobs import versions
from segtune.tracking.store import PARENT_TAG, Point, Run, Store

STUDY, FORECAST = "matching", "match forecast"
_TRAINED = TypeAdapter(Trained)


def start_run(store: Store, kind: str, name: str, cases: Cases, config: Mapping[str, Any]) -> Run:
    pairs = cases.pairs
    tags = versions() | {"pairs": pairs.name, "simulated": str(pairs.simulated).lower()}
    run = store.start_run(store.experiment(f"matching: {pairs.title}"), name, kind=kind, tags=tags)
    run.save({"config.yaml": yaml.safe_dump(dict(config), allow_unicode=True).encode()})
    run.log(params=asdict(cases.layout) | {"seed": config["seed"]})
    return run


def log_study(run: Run, study: Study, result: Mapping[str, Any], report: Report) -> None:
    """One matcher's figures go in the run itself; several get a child run each."""
    run.save({"predictors.json": _TRAINED.dump_json(Trained.of(study))})
    _log_result(run, result, report, sentences.headline(study))
    if len(study.outcomes) == 1:
        _log_outcome(run, study.outcomes[0])
        return
    for outcome in study.outcomes:
        tags = {PARENT_TAG: run.id}
        child = run.store.start_run(run.experiment_id, outcome.name, kind="matcher", tags=tags)
        with child.running():
            _log_outcome(child, outcome)


def log_forecast(run: Run, forecast: Forecast, result: Mapping[str, Any], report: Report) -> None:
    _log_result(run, result, report, sentences.forecast_headline(forecast))


def finished_study(store: Store, reference: str) -> Run:
    """By id, or ``last``."""
    if reference == "last":
        run = next(iter(store.runs(kind=STUDY, finished=True, limit=1)), None)
    else:
        run = store.run(reference, kind=STUDY)
    if not run or not run.finished:
        raise UserError(
            f"run: {store.location} holds no finished matching run {reference!r}. "
            "Give the id that segtune match printed, or last."
        )
    return run


def read_trained(run: Run) -> Trained:
    return _TRAINED.validate_json(run.read("predictors.json"))


def _log_result(run: Run, result: Mapping[str, Any], report: Report, summary: str) -> None:
    files = {"result.json": json.dumps(result, indent=1), "report.html": report.html}
    run.save({name: text.encode() for name, text in files.items()} | report.files)
    run.log(metrics=[("cases", result["cases"], 0)], description=summary)


def _log_outcome(run: Run, outcome: Outcome) -> None:
    setting = {f"setting.{name}": value for name, value in outcome.learned.setting.items()}
    run.log(metrics=_points(outcome), params={"matcher": outcome.name, **setting})


def _points(outcome: Outcome) -> Iterator[Point]:
    yield "right_rate", outcome.rate, 0
    for trial, rate in enumerate(outcome.tuning.rates if outcome.tuning else ()):
        yield "tuning/right_rate", rate, trial
    for name, assessment in outcome.learned.predictors.items():
        if assessment and (unseen := assessment.unseen):
            yield f"{name}/accuracy", unseen.accuracy, 0
            yield f"{name}/majority", unseen.majority, 0
            if unseen.roc_auc is not None:
                yield f"{name}/roc_auc", unseen.roc_auc, 0
