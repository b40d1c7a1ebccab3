"""Every command and segmenter, on a small and a large input. None may outgrow its job."""

import subprocess
import sys
import time
from functools import partial

import cv2
import numpy as np

from benchmarks.measure import at_most, best_seconds, scratch, segtune
from segtune.config.datasets import load_dataset
from segtune.config.files import group_config, options_of
from segtune.config.segmenters import load_segmenter
from segtune.formats import write_image, write_labels

SEED = 41  # nothing was designed on these scenes
SIDES = (128, 512, 2048)
MOST_GROWTH = 2  # per unit of work; a large image no longer fits the processor's cache


def start_up():
    def seconds(*arguments):
        times = []
        for _ in range(15):
            began = time.perf_counter()
            subprocess.run([sys.executable, *arguments], capture_output=True)
            times.append(time.perf_counter() - began)
        return min(times)

    imports = seconds("-c", "import hydra, numpy")
    print(f"Start-up, against {imports:.3f} s to import hydra and numpy")
    for argument in ("--help", "sed=1", "protocol.max_param=2", "segmenter=ubb"):
        yield at_most(f"segtune {argument}", seconds("-m", "segtune", argument) / imports, 2)


def scenes(name, count, side):
    keys = group_config("dataset", name) | {"scenes": count, "size": side, "seed": SEED}
    return load_dataset(keys)[0].items


def per_image():
    cv2.setNumThreads(1)  # as in a worker
    print(f"Milliseconds an image at {SIDES} pixels a side, over three simulated scenes")
    for name in ("sim_planar", "sim_curved"):
        calls = [[item.load for item in scenes(name, 3, side)] for side in SIDES]
        yield _growth_in_pixels(name, calls)
    frames = [[item.load().frame for item in scenes("sim_planar", 3, side)] for side in SIDES]
    for name in options_of("segmenter"):
        method = load_segmenter(name)[0]
        call = partial(method.function, **method.defaults)
        calls = [[partial(call, each.as_input(method.input)) for each in some] for some in frames]
        yield _growth_in_pixels(name, calls)


def _growth_in_pixels(name, calls):
    times = [1000 * np.mean([best_seconds(call, 1) for call in some]) for some in calls]
    shown = " ".join(f"{each:8.1f}" for each in times)
    growth = times[-1] / times[-2] / (SIDES[-1] / SIDES[-2]) ** 2
    return at_most(f"{name:14}{shown}  growth per pixel", growth, MOST_GROWTH)


def write_depth_folder(folder, count, side):
    for kind in ("images", "labels"):
        (folder / kind).mkdir()
    for item in scenes("sim_planar", count, side):
        sample = item.load()
        depth = np.nan_to_num(10 * sample.frame.depth).astype(np.uint16)
        write_image(folder / f"images/{item.name}.png", depth)
        write_labels(folder / f"labels/{item.name}.png", sample.truth)
    camera = [f"dataset.camera.{key}={value}" for key, value in vars(sample.frame.camera).items()]
    files = ["dataset=folder", "dataset.images=images", "dataset.labels=labels"]
    return [*files, "dataset.kind=depth", "dataset.depth_scale=0.1", *camera]


def command_costs(count, side):
    with scratch() as folder:
        data = write_depth_folder(folder, count, side)
        commands = {
            "check": data,
            "evaluate": data,
            "tune": [*data, "protocol.max_params=2"],
            "select": [],
            "compare": ["baseline=ub", "challenger=ub"],
            "report": [],
            "apply": ["input=images", "output=found"],
            "score": ["truth=labels", "found=found"],
        }
        return {name: segtune(name, *keys, cwd=folder) for name, keys in commands.items()}


def commands():
    print("Commands on simulated depth PNGs: 30 of 256x256 | 300 of them | 30 of 2048x2048")
    small, many, large = (command_costs(*size) for size in [(30, 256), (300, 256), (30, 2048)])
    for name, base in small.items():
        growth = max(many[name].seconds / 10, large[name].seconds / 64) / base.seconds
        yield at_most(f"{name:9}{base} |{many[name]} |{large[name]}  growth", growth, 1)
    with scratch() as folder:
        print(f"  match    {segtune('match', cwd=folder)} on its simulated pairs")


def main():
    return int(not all([*start_up(), *per_image(), *commands()]))


if __name__ == "__main__":
    sys.exit(main())
