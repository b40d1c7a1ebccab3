"""Finding tuning runs: by id, by name, or as the one that a job continues."""

from collections.abc import Mapping

from segtune.errors import UserError, suggestion
from segtune.tracking.jobs import IDENTITY_TAG, KIND, Job, name_tags
from segtune.tracking.store import Run, Store

_SHORT_ID = 8  # as reports show it


def run_to_resume(store: Store, reference: str, job: Job, *, alone: bool) -> Run | None:
    """The run that ``job`` continues; None if it was killed before it had one.

    A job that is not ``alone`` is part of a sweep, whose other unfinished runs are not its own.
    """
    if reference != "last":
        run = job_by_id(store, reference, "resume")
    elif same := store.runs(kind=KIND, tags={IDENTITY_TAG: job.key}):
        return next((run for run in same if not run.finished), same[0])
    elif alone and (others := store.runs(kind=KIND, finished=False, limit=1)):
        run = others[0]
    else:
        return None
    if run.tags[IDENTITY_TAG] != job.key:
        raise UserError(
            f"resume: run {run.id} cannot go on, because {_changes(run.params, job.params)}. "
            "Undo the change, or leave out resume to start a new run."
        )
    if run.deleted:
        raise UserError(f"resume: run {run.id} is deleted. Restore it in the MLflow UI first.")
    return run


def last_job(store: Store) -> Run:
    """The latest unfinished run or, failing that, the latest."""
    for run in store.runs(kind=KIND, finished=False, limit=1) or store.runs(kind=KIND, limit=1):
        return run
    raise UserError(f"resume: {store.location} holds no tuning run. Give the first command again.")


def job_by_id(store: Store, run_id: str, key: str) -> Run:
    if run := store.run(run_id, kind=KIND):
        return run
    raise UserError(f"{key}: {store.location} holds no run with the id {run_id}.")


def finished_job(store: Store, reference: str, *, dataset: str | None, key: str) -> Run:
    """By id, or the latest finished run of the segmenter so named, or ``last`` of any."""
    if run := store.run(reference, kind=KIND):
        if not run.finished:
            raise UserError(f"{key}: run {run.id} is unfinished. Finish it with resume={run.id}.")
        return run
    tags = name_tags(dataset, None if reference == "last" else reference)
    for run in store.runs(kind=KIND, tags=tags, finished=True, limit=1):
        return run
    runs = finished_jobs(store, dataset)
    starting = [run for run in runs if run.id.startswith(reference)]
    if len(starting) == 1 and len(reference) >= _SHORT_ID:
        return starting[0]
    names = {run.tags["segmenter"] for run in runs}
    raise UserError(
        f"{key}: {reference} is neither a run's id nor a segmenter with a finished run"
        f"{f' on {dataset}' if dataset else ''}. {suggestion(reference, names)}"
    )


def finished_jobs(store: Store, dataset: str | None) -> list[Run]:
    """The newest first; never none."""
    if runs := store.runs(kind=KIND, tags=name_tags(dataset, None), finished=True):
        return runs
    if dataset is None:
        raise UserError(f"{store.location} holds no finished tuning run. Tune first.")
    names = {run.tags["dataset"] for run in finished_jobs(store, None)}
    raise UserError(f"dataset: there is no finished run on {dataset}. {suggestion(dataset, names)}")


def _changes(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    plain = {
        "dataset.fingerprint": "the images or their labels have changed",
        "dataset.splits": "the pools or sets have changed",
        "segmenter.source": "the segmenter's code has changed",
    }
    changes = [
        plain.get(name, f"{name} was {before.get(name, 'unset')} and is now {value}")
        for name, value in now.items()
        if before.get(name) != value
    ]
    return "; ".join(changes[:5]) if before and changes else "it was started with another config"
