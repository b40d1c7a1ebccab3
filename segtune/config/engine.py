"""The ``engine`` and ``workers`` keys."""

from joblib import cpu_count
from pydantic import PositiveInt

from segtune.config.files import Keys, group_config
from segtune.config.validation import call_with, checked
from segtune.evaluation.engine import Engine


def load_workers(workers: object) -> int:
    return int(checked(PositiveInt | None, workers, "workers") or cpu_count())


def load_engine(keys: Keys, workers: object) -> Engine:
    complete = group_config("engine", "local") | {**(keys or {}), "workers": load_workers(workers)}
    return call_with(Engine, complete, "engine")
