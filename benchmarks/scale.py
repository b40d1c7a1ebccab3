"""Large jobs: many trials, many images, many runs in the store, and many workers."""

import json
import os
import shutil
import sqlite3
import sys
import time
import uuid
from contextlib import ExitStack, closing

import numpy as np

from benchmarks.measure import at_least, at_most, scratch, segtune
from segtune import Parameter, Segmenter, from_arrays, tune
from segtune.evaluation.engine import Engine
from segtune.evaluation.evaluator import Evaluator, Request
from segtune.formats import write_image, write_labels
from segtune.progress import Progress
from tests.commands import free_port
from tests.programs import dask_scheduler, dask_worker
from tests.toys import scene, write_segmenter


def many_trials():
    print("Ten times the usual number of trials, UB on simulated scenes")
    costs = []
    for keys in (["protocol.stop_early=false"], ["protocol.stop_early=false", "protocol.sets=100"]):
        with scratch() as folder:
            costs.append(segtune(*keys, "json=result.json", cwd=folder))
            trials = json.loads((folder / "result.json").read_text())["trials"]
        print(f"  {trials:8,} trials {costs[-1]}")
    yield at_most("times the memory", costs[1].megabytes / costs[0].megabytes, 1.25)
    yield at_most("times the time", costs[1].seconds / costs[0].seconds, 10)


def many_images():
    print("1,000 images of 1024x1024")
    with scratch() as folder:
        for kind in ("images", "labels"):
            (folder / kind).mkdir()
        for index in range(1000):
            image, truth = (array.repeat(32, 0).repeat(32, 1) for array in scene(index))
            write_image(folder / f"images/{index}.png", image)
            write_labels(folder / f"labels/{index}.png", truth)
        write_segmenter(folder)
        files = "dataset=folder", "dataset.images=images", "dataset.labels=labels"
        cost = segtune(*files, "segmenter=toy.yaml", cwd=folder)
    yield at_most(f"{cost}  GB", cost.megabytes / 1024, 2)


def many_jobs():
    print("compare, with 2 and with 100 jobs in the store")
    with scratch() as folder:
        keys = ["dataset.size=128", "protocol.max_params=3", "protocol.stop_early=false"]
        segtune("-m", "segmenter=ub,yar", *keys, cwd=folder)

        def compare():
            names = "dataset=sim_planar", "baseline=ub", "challenger=yar"
            return min(segtune("compare", *names, cwd=folder) for _ in range(3))

        few = compare()
        copy_jobs(folder / "mlruns", times=49)
        many = compare()
    yield at_most(f"{few} |{many}  ratio", many.seconds / few.seconds, 2)


def copy_jobs(store, times):
    """Each copy has all its child runs and metrics; running the jobs would only take longer."""
    (artifacts,) = (store / "artifacts").iterdir()
    with closing(sqlite3.connect(store / "mlflow.db")) as database, database:
        query = "SELECT run_uuid FROM tags WHERE key = 'segtune.kind' AND value != 'comparison'"
        for (old,) in database.execute(query).fetchall() * times:
            new = uuid.uuid4().hex
            shutil.copytree(artifacts / old, artifacts / new, copy_function=os.link)
            for table in ("runs", "tags", "params", "metrics", "latest_metrics"):
                names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
                values = ", ".join("?" if name == "run_uuid" else f'"{name}"' for name in names)
                copy = f"INSERT INTO {table} SELECT {values} FROM {table} WHERE run_uuid = ?"
                database.execute(copy, (new, old))


def toy_dataset():
    return from_arrays(*zip(*map(scene, range(40)), strict=True))


def cluster():
    print("A segmenter that computes for 50 ms, on Dask workers")

    def segment(image, level):
        until = time.process_time() + 0.05
        while time.process_time() < until:
            pass
        return (image > level).astype(int)

    dataset, port = toy_dataset(), free_port()
    segmenter = Segmenter("busy", segment, (Parameter("level", "int", 0, 0, 255),))
    names, seconds = [item.name for item in dataset.items][:14], []
    with scratch() as folder, ExitStack() as stack:
        os.environ["DASK_LOGGING__DISTRIBUTED"] = "error"
        stack.enter_context(dask_scheduler(port))
        for count in (1, 2):
            stack.enter_context(dask_worker(port, folder))
            engine = Engine(1, f"tcp://127.0.0.1:{port}")
            with Evaluator(dataset, segmenter, engine, Progress()) as evaluator:
                while len(evaluator.dispatcher.workers) < count:
                    time.sleep(0.1)
                evaluator.try_defaults(names)
                began = time.perf_counter()
                evaluator.evaluate([Request({"level": level}, names) for level in range(1, 26)])
                seconds.append(time.perf_counter() - began)
    print(f"  350 evaluations: {seconds[0]:.1f} s on one worker, {seconds[1]:.1f} s on two")
    yield at_least("two against one", seconds[0] / seconds[1], 1.8)


def coordinator():
    print("The coordinator's own limit, with a segmenter that does nothing")
    parameters = {name: {"type": "float", "default": 0, "low": 0, "high": 1} for name in "abcd"}
    options = {"parameters": parameters, "protocol": {"n_params": 4}}

    def nothing(image, a, b, c, d):
        return np.zeros(image.shape, np.uint8)

    with scratch() as folder:
        options["tracking"] = {"uri": folder}
        tune(toy_dataset(), nothing, **options | {"protocol": {"n_params": 1}})
        began = time.process_time()
        run = tune(toy_dataset(), nothing, **options)
        seconds = time.process_time() - began
    rates = run.evaluations / seconds, run.trials / seconds
    print("  {:,.0f} evaluations and {:,.0f} logged trials per second of CPU".format(*rates))


def main(names=None):
    parts = {each.__name__: each for each in (many_trials, many_images, many_jobs, cluster)}
    met = [each for name in names or parts for each in parts[name]()]
    if not names:
        coordinator()
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
