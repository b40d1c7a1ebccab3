"""How a run arrived at its settings: training, then validation."""

from segtune.posthoc import select
from segtune.posthoc.phrases import format_p
from segtune.record import Record
from segtune.report.curves import training_chart
from segtune.report.differences import histogram
from segtune.report.page import Block, Charts, Section
from segtune.report.search import search_charts
from segtune.report.table import Column, Table, decimals, words


def validation_section(prefix: str, record: Record) -> Section:
    selection = select(record)
    steps = {step.n: step for step in selection.steps}
    aucs = {
        len(training.names): record.splits.by_set("validation", training.validation).auc(
            record.objective
        )
        for training in record.trainings
    }
    rows = []
    for training in record.trainings:
        n = len(training.names)
        added = training.names[-1] if n - 1 in aucs else ", ".join(training.names)
        step = steps.get(n)
        tests = (step.wins, step.losses, step.ties, step.p, step.image_p) if step else [None] * 5
        means = float(training.train.auc(record.objective).mean()), float(aucs[n].mean())
        decision = "kept" if n <= record.n_params else "refused" if step else "not judged"
        rows.append([n, added, decision, training.trials, *means, *tests])
    columns = [
        Column("N"),
        words("Adds"),
        words("Decision"),
        Column("Trials", "{:,}".format),
        decimals("Training AUC"),
        decimals("Validation AUC"),
        *map(Column, ["Won", "Lost", "Tied"]),
        Column("Sign test p", format_p),
        Column("Image-level p", format_p),
    ]
    caption = (
        "Each row is tested against the one above it. The sign test decides, as in Min et al. It "
        "is lenient, which here only costs extra parameters; the image-level p is stricter."
    )
    charts = [
        histogram(
            f"{prefix}validation-{n}",
            f"{n} parameters against {n - 1}",
            aucs[n] - aucs[n - 1],
            "validation",
        )
        for n in steps
    ]
    return Section(
        "How many parameters",
        [
            selection.reason,
            Table(f"{prefix}validation", columns, rows, caption if steps else ""),
            Charts(charts, "Each pair is one training set's result on one validation set."),
            *_importance(prefix, record),
        ],
    )


def training_section(prefix: str, record: Record) -> Section:
    kept = record.kept
    curves = training_chart(f"{prefix}training-curves", kept.train, record.objective)
    caption = "The search is shown for the first training set."
    if len(kept.names) > 2:
        caption += " Each point of its map has the best AUC over the other trained parameters."
    charts = Charts([curves, *search_charts(prefix, record)], caption)
    return Section("Training", [charts, _settings(prefix, record)])


def _settings(prefix: str, record: Record) -> Table:
    kept, objective = record.kept, record.objective
    aucs = zip(
        record.train_auc.tolist(),
        kept.validation.sum().auc(objective).tolist(),
        record.test.sum().auc(objective).tolist(),
        strict=True,
    )
    rows = [
        [
            number,
            *(setting[name] for name in kept.names),
            *auc,
            "recommended" if setting == record.recommended else "",
        ]
        for number, (setting, auc) in enumerate(zip(kept.settings, aucs, strict=True), start=1)
    ]
    columns = [
        Column("Set"),
        *map(Column, kept.names),
        *(decimals(f"{pool} AUC") for pool in ("Training", "Validation", "Test")),
        words("Note"),
    ]
    caption = (
        "The setting kept for each training set, scored on that set and on the whole of the other "
        "two pools. Other parameters kept their defaults. Test images influenced no choice."
    )
    return Table(f"{prefix}settings", columns, rows, caption)


def _importance(prefix: str, record: Record) -> list[Block]:
    if not record.importance:
        return []
    rows = sorted(record.importance.items(), key=lambda item: -item[1])
    columns = [words("Parameter"), decimals("Effect on training AUC")]
    caption = "The screening that put the parameters in order, on training images alone."
    return [Table(f"{prefix}importance", columns, rows, caption)]
