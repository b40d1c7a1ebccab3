import csv
import io
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import pytest

from segtune.counts import OUTCOMES, Counts
from segtune.errors import UserError
from segtune.parameters import Parameter
from segtune.posthoc import compare_records, compare_with_defaults, select
from segtune.record import Failure
from segtune.report import build_report
from tests.records import PARAMETERS, make_record, make_splits

NAMES = ["=1+1 <script>x</script>", r"_a $\b{$ & 5%", "[細胞]\x07\udcff"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def rows_of(report, name):
    return list(csv.DictReader(io.StringIO(report.files[f"tables/{name}.csv"].decode())))


def words_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.fixture(scope="module")
def record():
    record = make_record("ub", notes=("Labels were read from colours.",), importance={"sigma": 0.4})
    failure = Failure("train01", record.recommended, "exception", "ValueError: too smooth")
    return replace(record, failures=(failure, failure))


@pytest.fixture(scope="module")
def own(record):
    return build_report([record], examples={record.run_id: {"test03": b"picture"}})


@pytest.fixture(scope="module")
def oddly_named():
    parameters = (Parameter(NAMES[0], "choice", NAMES[1], choices=tuple(NAMES)),)
    records = [make_record(name, parameters=parameters, dataset="@data") for name in NAMES]
    return build_report(records)


def test_a_runs_report_opens_with_the_answer_and_holds_the_evidence(record, own):
    text = Page(own.html).text
    answer = compare_with_defaults(record).explanation
    for expected in [*answer, select(record).reason, *record.notes, "ValueError: too smooth"]:
        assert expected in text
    assert text.index(answer[0]) < text.index("parameters tuned")
    assert "failed 2 times" in text
    assert "test03, at the recommended setting" in text
    figures = [f"curve-{outcome}" for outcome in OUTCOMES]
    figures += ["training-curves", "search", "validation-2", "validation-3", "differences-by-set"]
    assert {f"figures/{name}.svg" for name in figures} <= own.files.keys()
    assert rows_of(own, "importance")[0]["Parameter"] == "sigma"


def test_tables_keep_every_digit(record, own):
    settings = rows_of(own, "settings")
    assert [float(row["Training AUC"]) for row in settings] == record.train_auc.tolist()
    assert [float(row["sigma"]) for row in settings] == [s["sigma"] for s in record.kept.settings]
    aucs = [float(row["AUC"]) for row in rows_of(own, "test-sets")]
    assert aucs[:100] == record.test_auc.ravel().tolist()


def test_the_page_needs_no_network_and_no_script(own):
    page = Page(own.html)
    assert not page.tags & {"script", "link", "iframe"}
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert "url(" not in own.html


def test_simulated_data_is_called_so_in_every_file(own, oddly_named):
    for report in own, oddly_named:
        assert all(b"simulated" in each for each in [report.html.encode(), *report.files.values()])


def test_names_stay_text_on_the_page(oddly_named):
    page = Page(oddly_named.html)
    assert "script" not in page.tags
    assert all(name in page.text for name in [*NAMES[:2], "[細胞]��"])


def test_names_stay_text_in_figures(oddly_named):
    figures = {name: words_in(svg) for name, svg in oddly_named.files.items() if ".svg" in name}
    assert {*NAMES[:2], "[細胞]��"} <= {*map(str.strip, figures["figures/curve-correct.svg"])}
    assert all(re.fullmatch(r"figures/[\w-]+\.svg", name, re.ASCII) for name in figures)


def test_names_stay_text_in_spreadsheets(oddly_named):
    assert f"'{NAMES[0]}" in [row["Segmenter"] for row in rows_of(oddly_named, "leaderboard")]
    for name, content in oddly_named.files.items():
        if name.endswith(".csv"):
            cells = [cell for row in csv.reader(io.StringIO(content.decode())) for cell in row]
            assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_names_stay_text_in_latex(oddly_named):
    latex = oddly_named.files["leaderboard.tex"].decode()
    assert r"\_a \$\textbackslash{}b\{\$ \& 5\% &" in latex
    assert "{[}細胞{]}" in latex


def test_two_runs_give_the_answer_that_compare_gives():
    ub, yar = (make_record(name, gains=(0,), simulated=False) for name in ("ub", "yar"))
    report = build_report([ub, yar], baseline=yar)
    expected = compare_records(yar, ub)
    assert expected.explanation[0] in Page(report.html).text
    assert "simulated" not in Page(report.html).text
    rows = {row["Segmenter"]: row for row in rows_of(report, "leaderboard")}
    assert rows["yar"]["Verdict"] == "baseline"
    assert (float(rows["ub"]["Low"]), float(rows["ub"]["High"])) == expected.interval


def test_a_hundred_runs_are_all_ranked_and_a_few_shown_in_detail():
    records = [make_record(quality=0.3 + index / 200, gains=(0,)) for index in range(100)]
    report = build_report(records)
    assert len({row["Segmenter"] for row in rows_of(report, "leaderboard")}) == 100
    assert sum(name.endswith("training-curves.svg") for name in report.files) == 8
    assert "The tables hold all 100 runs" in report.html


@pytest.mark.parametrize(
    "options",
    [
        {"splits": make_splits(1, sets=2), "objective": "f1"},
        {"parameters": PARAMETERS[2:], "splits": make_splits(70, sets=20, group_size=9)},
        {"parameters": (Parameter("fixed", "int", 3, low=3, high=3),), "alpha": None},
    ],
)
def test_unusual_runs_are_reported_without_warnings(options, recwarn):
    record = make_record(**options)
    nothing = record.test.rows * 0
    nothing[..., -2] = record.test.truth_regions
    record = replace(record, test=Counts(nothing), default_test=Counts(nothing[0]))
    text = Page(build_report([record]).html).text
    assert "is undecided: 0.000 in AUC" in text
    assert not re.search(r"\b(nan|inf)\b", text)
    assert not recwarn.list


def test_the_users_matplotlib_settings_neither_matter_nor_change(record, own):
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        before = matplotlib.rcParams.copy()
        assert build_report([record]).files == own.files
        assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_unlike_runs_and_no_runs_are_refused(record):
    with pytest.raises(UserError, match="objectives differ"):
        build_report([record, make_record(objective="f1")])
    with pytest.raises(UserError, match="no run"):
        build_report([])
