"""Looking into MLflow stores."""

from segtune.tracking.location import Location
from segtune.tracking.store import Store


def logged_shape(folder=None, *, uri=None):
    """Every run's name, state, metric points and trial table, without ids or times."""
    store = Store(Location.of(uri or str(folder / "mlruns")))
    return sorted(
        (
            run.name.partition(":")[0],
            run.finished,
            sorted(
                (point.key, point.step, point.value)
                for key in store.client.get_run(run.id).data.metrics
                for point in store.client.get_metric_history(run.id, key)
            ),
            run.read("trials.json") if run.tags["segtune.kind"] == "study" else None,
        )
        for run in store.runs(kind=None)
    )
