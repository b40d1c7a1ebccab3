"""What MLflow leaves undone for a store that is a database."""

import atexit
import os
import shutil
import sqlite3
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from segtune.tracking.location import sqlite_uri

ARTIFACT_FOLDER_TAG = "segtune.artifact_folder"
"""On an experiment: its artifacts' folder, relative to the database."""

_CREATION_LOCK = 0x5E67  # any number that all jobs agree on


def create_if_absent(database: Path) -> None:
    """Safe beside other jobs, and under a kill: the file has its name only once it is whole."""
    from mlflow import MlflowClient

    if database.exists():
        return
    database.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(database.with_suffix(".lock")):
        if database.exists():
            return
        for leftover in database.parent.glob(f"{database.name}.*.new*"):
            leftover.unlink()
        draft = database.with_name(f"{database.name}.{uuid.uuid4().hex}.new")
        MlflowClient(sqlite_uri(draft))
        draft.replace(database)


def writable(database: Path) -> Path:
    """The database or, if it is read-only, a copy that lasts as long as this process."""
    if os.access(database, os.W_OK) and os.access(database.parent, os.W_OK):
        return database
    folder = tempfile.mkdtemp(prefix="segtune-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(shutil.copyfile(database, Path(folder, database.name)))


def follow_move(database: Path, home: Path) -> None:
    """MLflow stores absolute paths: point them at the artifacts that now lie in ``home``."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        experiments = connection.execute(
            "SELECT experiment_id, artifact_location, value FROM experiments "
            "JOIN experiment_tags USING (experiment_id) WHERE key = ?",
            (ARTIFACT_FOLDER_TAG,),
        ).fetchall()
        for experiment_id, old, folder in experiments:
            if old != (new := (home / folder).as_uri()):
                connection.execute(
                    "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
                    (new, experiment_id),
                )
                connection.execute(
                    "UPDATE runs SET artifact_uri = ? || '/' || run_uuid || '/artifacts' "
                    "WHERE experiment_id = ?",
                    (new, experiment_id),
                )


def insert_history(
    database: Path, run_id: str, timestamp: int, points: Iterable[tuple[str, float, int]]
) -> None:
    """Add earlier steps of metrics, all or none. MLflow's own way builds an object for each."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        connection.executemany(
            "INSERT INTO metrics (key, value, step, run_uuid, timestamp, is_nan) "
            "VALUES (?, ?, ?, ?, ?, 0)",
            ((*point, run_id, timestamp) for point in points),
        )


@contextmanager
def sole_opener(uri: str) -> Iterator[None]:
    """Connect to a database server, failing at once, and let one job at a time set it up."""
    import sqlalchemy

    engine = sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if engine.dialect.name == "postgresql":
            # Not the blocking form: a waiting statement would stall concurrent index builds.
            take = sqlalchemy.select(sqlalchemy.func.pg_try_advisory_lock(_CREATION_LOCK))
            while not connection.scalar(take):
                time.sleep(0.1)
        yield
