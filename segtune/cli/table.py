"""The field's usual table."""

from segtune.api.totals import Totals
from segtune.counts import OUTCOMES, THRESHOLDS, USUAL_THRESHOLD
from segtune.posthoc.cautions import single_region_notes


def usual_table(totals: Totals) -> list[str]:
    counts, images = totals.counts, len(totals.names)
    means = {"regions": counts.truth_regions / images} | {
        outcome: counts.of(outcome)[USUAL_THRESHOLD] / images for outcome in OUTCOMES
    }
    return [
        totals.title,
        f"Means per image at T = {THRESHOLDS[USUAL_THRESHOLD]}, over {images}:",
        "".join(f"{name:>9}" for name in means),
        "".join(f"{mean:9.2f}" for mean in means.values()),
        f"{counts.curve()[USUAL_THRESHOLD]:.1%} of the regions are correct. "
        f"AUC {totals.auc:.3f}; of F1, {counts.auc('f1'):.3f}.",
        *single_region_notes(totals.by_image),
    ]
