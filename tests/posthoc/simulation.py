"""Simulated comparisons whose true difference is known."""

from dataclasses import replace

import numpy as np

from segtune.posthoc import compare_records
from tests.records import counts_of, make_record, make_splits

REGIONS = 1000  # so many that rounding to whole regions adds no noise of its own


def simulate(
    runs,
    *,
    shift,
    images=13,
    image_sd=0.04,
    setting_sd=0.005,
    residual_sd=0.025,
    objective="correct",
):
    """Compare two segmenters ``runs`` times, on new images each time.

    The challenger's AUC differs from the baseline's by ``shift`` times ``image_sd``, plus one
    normal draw for each image, one for each tuned setting, and one for each pair of those.
    """
    random = np.random.default_rng(0)
    record = make_record(splits=make_splits(images), objective=objective)
    settings = len(record.kept.settings)
    for _ in range(runs):
        ease = random.normal(0.6, 0.06, images)
        difference = (
            random.normal(shift * image_sd, image_sd, images)
            + random.normal(0, setting_sd, (settings, 1))
            + random.normal(0, residual_sd, (settings, images))
        )
        baseline, challenger = (
            replace(record, test=counts_of(ease + side * difference / 2, REGIONS))
            for side in (-1, 1)
        )
        yield compare_records(baseline, challenger)
