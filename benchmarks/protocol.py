"""The whole UB protocol for N = 1 to 4, beside the plain way on the same cores."""

import json
import sys
from pathlib import Path

from benchmarks.measure import at_least, at_most, python, real_datasets, scratch, segtune


def compare_on(dataset):
    with scratch() as folder:
        segtune("evaluate", f"dataset={dataset}", cwd=folder)  # compiles, for both
        keys = f"dataset={dataset}", "protocol.stop_early=false", "json=ours.json"
        ours = segtune(*keys, cwd=folder)
        plain = python(Path(__file__).with_name("plain.py"), dataset, cwd=folder)
        result = json.loads((folder / "ours.json").read_text())
        studies = json.loads((folder / "plain.json").read_text())
    kept = [study["train_auc"] for study in studies if study["n"] == result["n_params"]]
    assert kept == result["train_auc"]
    assert sum(study["trials"] for study in studies) == result["trials"]
    print(f"{dataset}: {result['trials']:,} trials, with the same training AUCs both ways")
    print(f"  segtune   {ours} {result['evaluations']:7,} segmenter calls")
    print(f"  plain way {plain} {6 * result['trials']:7,} in training alone")
    return [
        at_least("times faster", plain.seconds / ours.seconds, 20),
        at_most("GB in all", ours.megabytes / 1024, 2),
    ]


def main(datasets=None):
    met = [all(compare_on(name)) for name in datasets or [*real_datasets(), "sim_planar"]]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
