"""A slow scorer that follows the definition word for word, in exact fractions."""

from fractions import Fraction

import numpy as np

from segtune.counts import THRESHOLD_PERCENTS


def literal_outcomes(truth, found, percent):
    threshold = Fraction(percent, 100)
    true = {g: truth == g for g in np.unique(truth).tolist() if g}
    made = {m: found == m for m in np.unique(found).tolist() if m}
    true_marks, found_marks = {}, {}

    def measures(whole, parts):
        shared = sum(int((whole & part).sum()) for part in parts)
        return Fraction(shared, int(whole.sum())), Fraction(shared, int(np.sum(parts)))

    for g in true:
        for m in made:
            both = measures(true[g], [made[m]])
            if min(both) >= threshold:
                true_marks[g] = found_marks[m] = ("correct", sum(both))
    for name, wholes, whole_marks, parts, part_marks in [
        ("over", true, true_marks, made, found_marks),
        ("under", made, found_marks, true, true_marks),
    ]:
        for label, whole in wholes.items():
            inside = [p for p in parts if measures(whole, [parts[p]])[1] >= threshold]
            if len(inside) < 2:
                continue
            both = measures(whole, [parts[p] for p in inside])
            if min(both) >= threshold and sum(both) > whole_marks.get(label, ("", 0))[1]:
                whole_marks[label] = (name, sum(both))
                part_marks.update(dict.fromkeys(inside, whole_marks[label]))
    return (
        {g: true_marks.get(g, ["missed"])[0] for g in true},
        {m: found_marks.get(m, ["noise"])[0] for m in made},
    )


def literal_counts(truth, found):
    counts = {name: [] for name in ("correct", "over", "under", "missed", "noise")}
    for percent in THRESHOLD_PERCENTS:
        true, made = literal_outcomes(truth, found, percent)
        for name, column in counts.items():
            side = made if name in ("under", "noise") else true
            column.append(list(side.values()).count(name))
    return counts
