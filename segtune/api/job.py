"""A checked plan, carried out as one MLflow run that survives interruption.

The protocol is deterministic, so resuming is running it again with the journal's counts in hand.
"""

from dataclasses import asdict

import numpy as np

from segtune.api.pictures import pictures_of
from segtune.api.plan import Plan
from segtune.datasets.survey import Survey
from segtune.errors import UserError
from segtune.evaluation.evaluator import Evaluator, SegmenterUnfit
from segtune.evaluation.journal import Journal
from segtune.posthoc import select
from segtune.protocol.run import run_protocol
from segtune.protocol.splits import images_in_use
from segtune.protocol.training import Trainer
from segtune.record import Record
from segtune.tracking import jobs
from segtune.tracking.lookup import run_to_resume
from segtune.tracking.store import Run, Store, key_of
from segtune.tracking.studies import TrialLog

_WORST_IMAGES = 3


def run_job(
    plan: Plan,
    survey: Survey,
    evaluator: Evaluator,
    store: Store,
    resume: str | None,
    *,
    trial_runs: bool,
    in_sweep: bool,
) -> Record:
    job = _job(plan, survey, trial_runs)
    run = run_to_resume(store, resume, job, alone=not in_sweep) if resume else None
    if run and run.finished:
        evaluator.progress.say(f"Run {run.id} had already finished.")
        Journal(store.location.journal(run.id)).close(delete=True)
        return jobs.read_record(run)
    if resume:
        evaluator.progress.say(f"Resuming run {run.id}." if run else "No run to resume: starting.")
    run = run or jobs.start_job(store, job)
    journal, finished = Journal(store.location.journal(run.id)), False
    try:
        evaluator.keep_journal(journal)
        if change := evaluator.first_change():
            raise SegmenterUnfit(
                f"resume: {plan.segmenter.name} now gives another result on {change}, so a file or "
                "library that it uses has changed. Undo that, or leave out resume to start anew. "
                "If its results always vary a little, add engine.recheck=0"
            )
        with run.running():
            jobs.log_start(run, job)
            experiment = store.experiment(f"{job.experiment} trials") if trial_runs else None
            record = _carry_out(plan, survey, evaluator, run, experiment)
        finished = True
    except (KeyboardInterrupt, UserError) as error:
        if evaluator.ledger.evaluations and not isinstance(error, SegmenterUnfit):
            error.add_note(f"The counts so far are saved. To finish: segtune resume={run.id}")
        raise
    finally:
        journal.close(delete=finished)
    # The UI's list shows no metric at first.
    run.rename(f"{record.segmenter}: test AUC {record.test_auc.mean():.3f}")
    return record


def _job(plan: Plan, survey: Survey, trial_runs: bool) -> jobs.Job:
    segmenter = plan.segmenter
    identity = {
        "dataset": {
            "name": plan.dataset.name,
            "fingerprint": survey.fingerprint,
            "splits": key_of(repr(plan.splits)),
        },
        "segmenter": {
            "name": segmenter.name,
            "source": segmenter.source,
            "input": segmenter.input,
            "order": ", ".join(segmenter.defaults),
            "parameters": {
                parameter.name: {
                    key: value
                    for key, value in asdict(parameter).items()
                    if key == "default" or (key != "name" and value not in (None, ()))
                }
                for parameter in segmenter.parameters
            },
        },
        **{key: plan.config[key] for key in ("sampler", "protocol", "seed")},
    }
    config = plan.config | {"tracking": {"trial_runs": trial_runs}, "sizes": survey.sizes}
    dataset = plan.dataset
    return jobs.Job(
        dataset.name,
        dataset.simulated,
        dataset.title,
        segmenter.name,
        config,
        identity,
        plan.splits,
    )


def _carry_out(
    plan: Plan, survey: Survey, evaluator: Evaluator, run: Run, trial_experiment: str | None
) -> Record:
    objective, progress = plan.protocol.objective, evaluator.progress
    log = TrialLog(run, objective, progress, trial_runs_in=trial_experiment)
    try:
        evaluator.try_defaults(images_in_use(plan.splits))
        trainer = Trainer(evaluator, plan.splits, plan.sampler, objective, plan.seed, log)
        outcome = run_protocol(plan.protocol, trainer)
        record = Record(
            run_id=run.id,
            dataset=plan.dataset.name,
            simulated=plan.dataset.simulated,
            fingerprint=survey.fingerprint,
            segmenter=plan.segmenter.name,
            sampler=plan.sampler.name,
            seed=plan.seed,
            objective=objective,
            splits=plan.splits,
            evaluations=evaluator.ledger.evaluations,
            failures=evaluator.ledger.failures,
            notes=plan.dataset.notes,
            **vars(outcome),
        )
        progress.begin("Writing the report and the log", 1)
        files = _files(plan, evaluator, record)
        log.flush()
    except BaseException:
        log.abandon()
        raise
    selection = select(record)
    decisions = [
        (f"by_n/{name}", value, step.n)
        for step in selection.steps
        for name, value in asdict(step).items()
        if name != "n"
    ]
    jobs.log_record(run, record, decisions, selection.reason, files)
    return record


def _files(plan: Plan, evaluator: Evaluator, record: Record) -> dict[str, bytes]:
    from segtune.report import build_report  # Matplotlib need not delay the start.

    pictures = pictures_of(plan, evaluator, _worst_images(record), record.recommended)
    report = build_report([record], examples={record.run_id: pictures})
    return {
        "report.html": report.html.encode(),
        "counts.npz": evaluator.ledger.to_npz(),
        **report.files,
        **jobs.example_files(pictures),
    }


def _worst_images(record: Record) -> list[str]:
    counts, names = record.recommended_test, record.splits.pools["test"]
    nothing_to_show = counts.truth_regions + counts.found_regions == 0
    ranking = np.argsort(counts.auc(record.objective) + 2 * nothing_to_show, kind="stable")
    return [names[index] for index in ranking[:_WORST_IMAGES]]
