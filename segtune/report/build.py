"""The report of one run or of several: the answer first, then the evidence."""

from collections.abc import Mapping, Sequence
from itertools import product

from segtune.errors import UserError
from segtune.posthoc import Standing, compare_with_defaults, leaderboard
from segtune.posthoc.compare import untuned
from segtune.posthoc.phrases import count_of
from segtune.record import POOLS, Record
from segtune.report import run, standings
from segtune.report.curves import Line, curve_charts, curve_table, outcome_table
from segtune.report.differences import difference_charts, image_aucs
from segtune.report.page import Block, Facts, Notes, Report, Section, render
from segtune.report.style import BASELINE, MAX_SERIES, series
from segtune.report.table import Column, Table
from segtune.report.text import slug
from segtune.report.training import training_section, validation_section

__all__ = ["Report", "build_report"]

Examples = Mapping[str, Mapping[str, bytes]]
"""PNGs from ``draw_example``, at the recommended setting, by run id and then by image name."""


def build_report(
    records: Sequence[Record],
    *,
    baseline: Record | None = None,
    examples: Examples | None = None,
    alpha: float = 0.05,
) -> Report:
    """Compare one run with its own defaults, or several with a baseline, by default the first."""
    if not records:
        raise UserError("there is no run to report on. Tune a segmenter first.")
    ranked = leaderboard(records, baseline or records[0], alpha=alpha)
    if len(ranked) == 1:
        return _own_report(records[0], examples or {}, alpha)
    return _joint_report(ranked, examples or {}, alpha)


def _own_report(record: Record, examples: Examples, alpha: float) -> Report:
    comparison = compare_with_defaults(record, alpha=alpha)
    defaults = untuned(record)
    runs = [(comparison.challenger, record), (comparison.baseline, defaults)]
    lines = [
        Line(comparison.challenger, record.test, series(0)),
        Line(comparison.baseline, defaults.test, BASELINE),
    ]
    blocks: list[Block] = [
        run.answer_of(comparison),
        run.headline_numbers(record),
        Notes([*_data_notes([record]), *run.cautions(record)]),
        run.setting_section("", record),
        Section("Tuned against defaults", [difference_charts("", defaults, record, comparison)]),
        Section("Curves", [curve_charts(lines, record.objective), outcome_table(lines)]),
        *_details("", record, examples),
        _about(record, run.run_facts(record)),
    ]
    return render(
        f"{record.segmenter} on {record.dataset_title}",
        blocks,
        source=record.dataset_title,
        extra_tables=[curve_table(lines, record.objective), *_score_tables(runs)],
    )


def _joint_report(ranked: Sequence[Standing], examples: Examples, alpha: float) -> Report:
    base = next(each for each in ranked if each.comparison is None)
    record = base.record
    challengers = [each for each in ranked if each is not base]
    lines = [Line(base.name, record.test, BASELINE)]
    lines += [Line(each.name, each.record.test, series(i)) for i, each in enumerate(challengers)]
    # More curves than this cannot be told apart, and each run has a report of its own.
    shown = [base, *challengers[:MAX_SERIES]]
    notes = _data_notes([each.record for each in ranked])
    notes += [
        f"{each.name} failed {count_of(len(each.record.failures), 'time')}, each scored as "
        "nothing found."
        for each in ranked
        if each.record.failures
    ]
    if len(shown) < len(ranked):
        notes.append(
            f"The tables hold all {len(ranked)} runs; curves and details are for the baseline and "
            f"the best {MAX_SERIES} others. Every run's own report is stored with it."
        )
    table = standings.leaderboard_table(ranked)
    curves = curve_charts(lines[: len(shown)], record.objective)
    blocks: list[Block] = [
        standings.overall_answer(ranked),
        Notes(notes),
        Section("Leaderboard", [table, standings.leaderboard_chart(ranked)]),
        Section("Curves", [curves, outcome_table(lines)]),
        *(
            _run_section(rank, each, base, examples, alpha)
            for rank, each in enumerate(ranked, start=1)
            if any(each is other for other in shown)
        ),
        _about(record, []),
    ]
    others = challengers[0].name if len(challengers) == 1 else f"{len(challengers)} runs"
    report = render(
        f"{others} against {base.name} on {record.dataset_title}",
        blocks,
        source=record.dataset_title,
        extra_tables=[
            standings.leaderboard_data(ranked),
            curve_table(lines, record.objective),
            *_score_tables([(each.name, each.record) for each in ranked]),
        ],
    )
    return Report(report.html, report.files | {"leaderboard.tex": table.latex()})


def _run_section(
    rank: int, standing: Standing, base: Standing, examples: Examples, alpha: float
) -> Section:
    record = standing.record
    prefix = f"{rank}-{slug(standing.name)}-"
    blocks: list[Block] = [
        run.headline_numbers(record),
        compare_with_defaults(record, alpha=alpha).explanation[0],
        Notes(run.cautions(record)),
    ]
    if comparison := standing.comparison:
        charts = difference_charts(prefix, base.record, record, comparison)
        blocks.append(Section(f"Against {base.name}", [" ".join(comparison.explanation), charts]))
    blocks += [
        run.setting_section(prefix, record),
        *_details(prefix, record, examples),
        Section("The run", [Facts(run.run_facts(record))]),
    ]
    return Section(standing.name, blocks)


def _details(prefix: str, record: Record, examples: Examples) -> list[Section]:
    return [
        *run.example_sections(record, examples.get(record.run_id, {})),
        *run.failure_sections(prefix, record),
        validation_section(prefix, record),
        training_section(prefix, record),
    ]


def _data_notes(records: Sequence[Record]) -> list[str]:
    simulated = ["The data is simulated, so these results say nothing certain of real images."]
    notes = dict.fromkeys(note for record in records for note in record.notes)
    return [*(simulated if records[0].simulated else []), *notes]


def _about(record: Record, facts: Sequence[tuple[str, str]]) -> Section:
    splits = record.splits
    pools = ", ".join(f"{len(splits.pools[pool])} {pool}" for pool in POOLS)
    sizes = " or ".join(map(str, sorted({len(splits.sets[pool][0]) for pool in POOLS})))
    sets = f"{count_of(len(splits.sets['test']), 'set')} of {sizes}"
    curve = "F1" if record.objective == "f1" else "the share of true regions that are correct"
    common = [
        ("Data", f"{record.dataset_title}, fingerprint {record.fingerprint[:16]}"),
        ("Images", f"{pools}, dealt with seed {record.seed}. Each pool gives {sets}."),
        ("AUC", f"The area under the curve of {curve}, from T = 0.51 to 0.95; 1 is perfect."),
        (
            "Outcomes",
            "A true region is correct when it and one found region share at least T of each, "
            "over-segmented when several found regions divide it, and missed when nothing matches "
            "it. A found region under-segments when it joins several true ones, and is noise when "
            "it matches none (Hoover et al., 1996).",
        ),
        (
            "Method",
            "Training, validation and the sign test follow Min, Powell and Bowyer (2004). The "
            "verdicts come from a paired permutation test over the test images, which is an "
            "addition to their method.",
        ),
    ]
    return Section("About", [Facts([*facts, *common])])


def _score_tables(runs: Sequence[tuple[str, Record]]) -> list[Table]:
    """The numbers behind the two tests, for those who want to plot or test them anew."""
    by_image, by_set = [], []
    for name, record in runs:
        images = record.splits.pools["test"]
        regions = record.default_test.truth_regions.tolist()
        scores = zip(images, regions, image_aucs(record).tolist(), strict=True)
        by_image += [[name, *score] for score in scores]
        aucs = record.test_auc
        pairs = product(*map(range, aucs.shape))
        by_set += [[name, train + 1, test + 1, float(aucs[train, test])] for train, test in pairs]
    return [
        Table(
            "test-images", [*map(Column, ["Segmenter", "Image", "True regions", "AUC"])], by_image
        ),
        Table(
            "test-sets", [*map(Column, ["Segmenter", "Training set", "Test set", "AUC"])], by_set
        ),
    ]
