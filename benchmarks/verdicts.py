"""How often the two tests are wrong, and how often the verdict is right, in simulation."""

import sys

import numpy as np

from tests.posthoc.simulation import simulate

RUNS = 2000
NOISES = [(0.03, 0.0, 0.02), (0.04, 0.005, 0.025), (0.05, 0.01, 0.03)]
MOST_WRONG, LEAST_RIGHT = 0.07, 0.85


def measure(images, image_sd, setting_sd, residual_sd):
    case = {"image_sd": image_sd, "setting_sd": setting_sd, "residual_sd": residual_sd}
    equal = list(simulate(RUNS, shift=0, images=images, **case))
    apart = list(simulate(RUNS, shift=1, images=images, **case))
    sign = np.mean([each.sign_p <= 0.05 for each in equal])
    wrong = np.mean([each.verdict != "undecided" for each in equal])
    right = np.mean([each.verdict == "challenger" for each in apart])
    covered = np.mean([each.interval[0] <= image_sd <= each.interval[1] for each in apart])
    print(
        f"{images:6} {image_sd:6} {setting_sd:7} {residual_sd:8} "
        f"{sign:10.1%} {wrong:13.1%} {right:13.1%} {covered:15.1%}"
    )
    return wrong <= MOST_WRONG and right >= LEAST_RIGHT


def main():
    print(f"{RUNS} simulated runs a case. Wrong: at no difference. Right: at one SD of the images.")
    print("images  image setting residual sign wrong verdict wrong verdict right interval covers")
    met = [measure(13, *noise) for noise in NOISES]
    for images in (6, 8):
        measure(images, *NOISES[1])
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
