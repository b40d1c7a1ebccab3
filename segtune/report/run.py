"""What one run found, and what to know before trusting it."""

from collections import defaultdict
from collections.abc import Mapping

from segtune.counts import USUAL_THRESHOLD
from segtune.parameters import Parameter, defaults_of, format_setting, format_value
from segtune.posthoc import Comparison, pooled_auc
from segtune.posthoc.cautions import run_notes
from segtune.posthoc.compare import untuned
from segtune.posthoc.images import total
from segtune.posthoc.phrases import count_of
from segtune.record import Failure, Record
from segtune.report.page import Answer, Block, Numbers, Picture, Section
from segtune.report.table import Column, Table, words
from segtune.report.text import shorten

_MOST_CAUSES = 10


def answer_of(comparison: Comparison) -> Answer:
    headline, *details = comparison.explanation
    return Answer(headline, details)


def headline_numbers(record: Record) -> Numbers:
    correct = total(record.test).curve()[USUAL_THRESHOLD]
    return Numbers(
        [
            (f"{pooled_auc(record):.3f}", "AUC on the test pool, tuned"),
            (f"{pooled_auc(untuned(record)):.3f}", "at the defaults"),
            (f"{correct:.1%}", "of true regions correct at T = 0.8"),
            (f"{record.n_params} of {len(record.parameters)}", "parameters tuned"),
        ]
    )


def cautions(record: Record) -> list[str]:
    notes = run_notes(record)
    if record.failures:
        notes.append(
            f"The segmenter failed {count_of(len(record.failures), 'time')}. Each failure scored "
            "as nothing found; the causes are listed below."
        )
    return notes


def setting_section(prefix: str, record: Record) -> Section:
    is_default = record.recommended == defaults_of(record.parameters)
    auc = record.recommended_test.sum().auc(record.objective)
    choice = (
        "No tuned setting beat the defaults on the validation pool, so they are recommended."
        if is_default
        else "Of the tuned settings and the defaults, this one did best on the validation pool."
    )
    columns = [words("Parameter"), Column("Value"), Column("Default"), words("Range searched")]
    rows = [
        [
            parameter.name,
            record.recommended[parameter.name],
            parameter.default,
            _range(parameter) if parameter.name in record.kept.names else "not tuned",
        ]
        for parameter in record.parameters
    ]
    return Section(
        "Recommended setting",
        [
            f"{choice} The AUC on the test pool is then {auc:.3f}.",
            Table(f"{prefix}recommended", columns, rows),
        ],
    )


def example_sections(record: Record, examples: Mapping[str, bytes]) -> list[Section]:
    aucs = record.recommended_test.auc(record.objective)
    auc_of = dict(zip(record.splits.pools["test"], aucs, strict=True))
    data = record.dataset_title
    pictures: list[Block] = [
        Picture(
            examples[name],
            f"{name}, at the recommended setting: AUC {auc_of[name]:.3f}. Data: {data}.",
        )
        for name in sorted(examples, key=auc_of.__getitem__)
    ]
    return [Section("Worst test images", pictures)] if pictures else []


def failure_sections(prefix: str, record: Record) -> list[Section]:
    if not record.failures:
        return []
    by_cause: dict[tuple[str, str], list[Failure]] = defaultdict(list)
    for failure in record.failures:
        by_cause[failure.kind, failure.cause].append(failure)
    commonest = sorted(by_cause.values(), key=len, reverse=True)[:_MOST_CAUSES]
    rows = [
        [len(alike), first.kind, shorten(first.cause, 300), first.image, _changes(record, first)]
        for alike in commonest
        for first in alike[:1]
    ]
    columns = [Column("Times"), *map(words, ["Kind", "Cause", "First on", "Setting"])]
    caption = (
        f"{count_of(len(record.failures), 'failure')}, with {count_of(len(by_cause), 'cause')}"
    )
    caption += f"; these are the commonest {len(rows)}." if len(rows) < len(by_cause) else "."
    return [Section("Failures", [Table(f"{prefix}failures", columns, rows, caption)])]


def run_facts(record: Record) -> list[tuple[str, str]]:
    trials = count_of(record.trials, "trial")
    return [
        ("Run", record.run_id),
        ("Search", f"{record.sampler}: {trials}, {count_of(record.evaluations, 'segmenter call')}"),
        (
            "Mean of the test sets",
            f"{record.test_auc.mean():.3f} tuned and {record.default_test_auc:.3f} at the defaults."
            " This is the figure of Min et al. It can differ from the AUC on the test pool, for "
            "the sets hold some images more often than others.",
        ),
    ]


def _range(parameter: Parameter) -> str:
    if parameter.low is None or parameter.high is None:
        return ", ".join(map(format_value, parameter.options))
    ends = f"{format_value(parameter.low)} to {format_value(parameter.high)}"
    return f"{ends}, log scale" if parameter.log else ends


def _changes(record: Record, failure: Failure) -> str:
    defaults = defaults_of(record.parameters)
    changed = {name: value for name, value in failure.setting.items() if value != defaults[name]}
    return format_setting(changed) or "the defaults"
