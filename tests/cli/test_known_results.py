import numpy as np
import pytest

from tests.commands import result_of, without_id


def test_the_installation_gives_the_known_training_aucs(here):
    result = result_of("dataset=sim_planar", "segmenter=ub", "protocol.n_params=2")
    assert result["simulated"]
    known = [
        0.91732,
        0.966527,
        0.942921,
        0.934018,
        0.928122,
        0.94718,
        0.934115,
        0.952369,
        0.930963,
        0.92602,
    ]
    assert result["train_auc"] == pytest.approx(known, abs=1e-6)


def test_workers_and_sharing_change_no_result(here):
    keys = ["dataset.scenes=12", "dataset.size=128", "protocol.sets=4", "protocol.max_params=3"]
    keys += ["protocol.stop_early=false"]
    one, two, unshared = (
        without_id(result_of(*keys, *more))
        for more in (["workers=1"], ["workers=2"], ["engine.share=false"])
    )
    assert len(set(one["test_auc"])) > 1
    assert one == two
    assert unshared.pop("evaluations") > 2 * one.pop("evaluations")
    assert unshared == one


def test_ub_at_its_defaults_on_abw(data):
    result = result_of("evaluate", "dataset=abw", f"dataset.root={data / 'abw'}", "segmenter=ub")
    assert result["correct"][result["thresholds"].index(0.8)] >= 0.83 * result["truth_regions"]


@pytest.mark.integration
def test_ub_tuned_on_abw(data, here):
    keys = ["dataset=abw", f"dataset.root={data / 'abw'}", "protocol.n_params=4"]
    results = result_of(*keys, "-m", "seed=0,1,2")
    assert np.mean([result["test_auc"] for result in results]) >= 0.78


@pytest.mark.integration
def test_watershed_tuned_on_nuclei(data, here):
    folders = [f"dataset.{kind}={data / 'nuclei' / kind}" for kind in ("images", "labels")]
    result_of("dataset=folder", *folders, "segmenter=watershed")
    assert result_of("evaluate", "run=last")["auc"] >= 0.42
