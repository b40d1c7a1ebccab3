"""Pictures of a segmenter's results."""

from collections.abc import Sequence

from segtune.api.plan import Plan
from segtune.evaluation.evaluator import Evaluator
from segtune.evaluation.labelling import label_each
from segtune.parameters import Setting
from segtune.report.examples import draw_example
from segtune.sample import Labels


def pictures_of(
    plan: Plan, evaluator: Evaluator, images: Sequence[str], setting: Setting
) -> dict[str, bytes]:
    """A PNG of input, truth and result for each image on which the segmenter does not fail."""
    found: dict[str, Labels] = {}
    label_each(evaluator.dispatcher, images, setting, found.__setitem__)
    load, simulated = evaluator.dispatcher.load, plan.dataset.simulated
    return {
        name: draw_example(load(name), found[name], simulated=simulated)
        for name in images
        if name in found
    }
