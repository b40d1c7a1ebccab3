from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from segtune.errors import UserError
from segtune.posthoc import choose_n_params, select
from tests.records import counts_of, make_record, make_splits


@pytest.mark.parametrize(
    ("gains", "kept", "steps", "why"),
    [
        ((0,), 1, [], "could train no more"),
        ((0, 0), 1, [2], "min_area as well brought no significant gain"),
        ((0, -0.1), 1, [2], "min_area as well did worse"),
        ((0, 0.05, 0.05, 0.2), 2, [2, 3], "invert as well"),
        ((0, 0.05, 0.1), 3, [2, 3], "the most that the run could train"),
    ],
)
def test_the_rule_stops_at_the_first_parameter_that_does_not_help(gains, kept, steps, why):
    selection = select(make_record(gains=gains))
    assert (selection.n_params, selection.needs) == (kept, None)
    assert [step.n for step in selection.steps] == steps
    assert why in selection.reason


def test_the_rule_asks_for_one_training_at_a_time():
    record = make_record(gains=(0, 0.05, 0.05, 0.2))
    answers = [
        choose_n_params(
            record.trainings[:seen], record.splits, objective="correct", alpha=0.05, max_params=4
        )
        for seen in range(4)
    ]
    assert [answer.needs for answer in answers] == [1, 2, 3, None]
    assert [answer.n_params for answer in answers] == [0, 1, 2, 2]
    assert answers[-1] == select(record)


def test_steps_pair_each_setting_and_validation_set():
    record = make_record(gains=(0, 0.002), objective="f1")
    fewer, more = (training.validation for training in record.trainings)
    names = record.splits.pools["validation"]
    gains = np.array(
        [
            more[setting, images].sum().auc("f1") - fewer[setting, images].sum().auc("f1")
            for setting in range(10)
            for images in ([*map(names.index, each)] for each in record.splits.sets["validation"])
        ]
    )
    (step,) = select(record).steps
    assert (step.wins, step.losses, step.ties) == (sum(gains > 0), sum(gains < 0), sum(gains == 0))
    assert step.p == pytest.approx(binomtest(step.wins, step.wins + step.losses).pvalue)


def test_a_looser_level_can_need_a_number_that_was_not_trained():
    record = make_record(gains=(0, 0), splits=make_splits(sets=2), max_params=4)
    more = replace(record.trainings[1], validation=counts_of(np.ones((2, 13)), 20))
    record = replace(record, trainings=(record.trainings[0], more))
    assert (select(record).n_params, select(record).steps[0].p) == (1, 0.125)
    looser = select(record, alpha=0.2)
    assert (looser.n_params, looser.needs) == (2, 3)
    assert "protocol.stop_early=false" in looser.reason


def test_a_given_number_is_said_to_be_given():
    selection = select(make_record(alpha=None), alpha=0.01)
    assert (selection.n_params, selection.steps, selection.needs) == (2, (), None)
    assert "at once, as asked" in selection.reason


def test_an_impossible_level_is_refused():
    with pytest.raises(UserError, match="alpha"):
        select(make_record(gains=(0,)), alpha=5)
