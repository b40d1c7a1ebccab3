"""Segmenters are nested functions here, so that they reach the workers by value."""

import ctypes
import os
import subprocess
import time
from collections import Counter

import numpy as np
import pytest

from segtune import Parameter, Segmenter, from_arrays, score, stages
from segtune.evaluation.engine import Engine
from segtune.evaluation.evaluator import Evaluator, Request, SegmenterUnfit
from segtune.progress import Progress
from tests.commands import is_gone, wait_until

TRUTHS = [np.arange(1, 9).repeat(index + 1).reshape(1, -1) for index in range(3)]
NAMES = ["a", "b", "c"]
DATASET = from_arrays([truth.copy() for truth in TRUTHS], TRUTHS, names=NAMES)
PARAMETERS = (Parameter("keep", "int", 8, 0, 8), Parameter("drop", "int", 0, 0, 8))


def evaluator(function, workers=1, **engine):
    segmenter = Segmenter("toy", function, PARAMETERS)
    return Evaluator(DATASET, segmenter, Engine(workers, **engine), Progress())


def requests(keeps, drops=(0,), images=NAMES):
    return [Request({"keep": keep, "drop": drop}, images) for keep in keeps for drop in drops]


def correct(results):
    return [counts.of("correct")[:, 0].tolist() for counts in results]


def logging_stages(log):
    def first(image, keep):
        with log.open("a") as file:
            file.write("first\n")
        image[image > keep] = 0  # in place, as users do
        return image

    def second(labels, drop):
        with log.open("a") as file:
            file.write("second\n")
        labels[labels <= drop] = 0
        return labels

    return stages(first, second)


@pytest.mark.parametrize(
    ("engine", "calls"),
    [
        ({}, {"first": 6, "second": 18}),
        ({"cache_mb": 0}, {"first": 6, "second": 18}),
        ({"share": False}, {"first": 54, "second": 54}),
    ],
)
def test_each_pair_runs_once_and_each_stage_as_seldom_as_it_can(tmp_path, engine, calls):
    log, asked = tmp_path / "calls", requests([4, 8], [3, 0, 1])
    with evaluator(logging_stages(log), **engine) as it:
        twice, again = it.evaluate(asked * 2), it.evaluate(asked)
    assert correct(again) == [[count] * 3 for count in (1, 4, 3, 5, 8, 7)]
    assert twice == again * 2
    assert Counter(log.read_text().split()) == calls
    assert it.ledger.evaluations == calls["second"]


@pytest.mark.parametrize(("wrap", "calls"), [(tuple, 3), (list, 6)], ids=["plain", "opaque"])
def test_settings_that_give_a_stage_one_result_share_the_later_stages(tmp_path, wrap, calls):
    log = tmp_path / "calls"

    def first(image, keep):
        return wrap([np.where(image > max(keep, 3), 0, image)])

    def second(labels, drop):
        with log.open("a") as file:
            file.write("second\n")
        return labels[0]

    with evaluator(stages(first, second)) as it:
        results = it.evaluate(requests(range(6), images=["a"]))
        assert correct(results) == [[3], [3], [3], [3], [4], [5]]
        assert len(log.read_text().split()) == calls
        assert it.first_change() is None
        assert len(log.read_text().split()) > calls


def test_a_stage_that_reuses_its_buffer_corrupts_no_shared_result():
    buffer = np.zeros((1, 8), int)

    def first(image, keep):
        buffer[:] = np.where(image > keep, 0, image)
        return buffer

    with evaluator(stages(first, lambda labels, drop: np.where(labels > drop, labels, 0))) as it:
        it.evaluate(requests([2, 6], images=["a"]))
        assert correct(it.evaluate(requests([2], [1], ["a"]))) == [[1]]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_failure_costs_only_its_own_evaluation(workers):
    def segment(image, keep, drop):
        if image.size == 8:
            if keep == 1:
                raise ValueError("no seeds")
            if keep == 2:
                ctypes.string_at(0)
            if keep == 3:
                time.sleep(600)
            if keep == 4:
                return image[0]
        return np.where(image <= keep, image, 0)

    with evaluator(segment, workers, time_limit=1.5) as it:
        it.try_defaults(NAMES)
        results = it.evaluate(requests(range(1, 7)))
    assert correct(results) == [[0, 1, 1], [0, 2, 2], [0, 3, 3], [0, 4, 4], [5] * 3, [6] * 3]
    assert all(counts[0] == score(TRUTHS[0], 0 * TRUTHS[0]).counts for counts in results[:4])
    failures = it.ledger.failures
    assert [failure.kind for failure in failures] == ["exception", "crash", "timeout", "exception"]
    causes = ["ValueError: no seeds (segment, line", "signal 11", "1.5 s", "shape (8,)"]
    for cause, failure in zip(causes, failures, strict=True):
        assert cause in failure.cause


def test_one_death_is_not_held_against_a_setting(tmp_path):
    def segment(image, keep, drop):
        if keep == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return np.where(image <= keep, image, 0)

    with evaluator(segment) as it:
        assert correct(it.evaluate(requests([5], images=["a"]))) == [[5]]
    assert (tmp_path / "died").exists()
    assert not it.ledger.failures


def test_the_time_limit_ends_children_too(tmp_path):
    def segment(image, keep, drop):
        child = subprocess.Popen(["sleep", "600"])
        (tmp_path / "child").write_text(str(child.pid))
        child.wait()

    with evaluator(segment, time_limit=1) as it:
        it.evaluate(requests([1], images=["a"]))
        child = int((tmp_path / "child").read_text())
        wait_until(lambda: is_gone(child), seconds=10)


def test_the_time_limit_is_at_least_a_minute():
    with evaluator(lambda image, keep, drop: image) as it:
        it.try_defaults(NAMES)
        assert 60 <= it.dispatcher.time_limit < 600


def test_failing_defaults_stop_the_job_with_the_segmenters_own_error():
    def segment(image, keep, drop):
        return image if image.size == 8 else {}["weights"]

    message = "toy fails at its defaults on b: KeyError: 'weights'"
    with evaluator(segment) as it, pytest.raises(SegmenterUnfit, match=message):
        it.try_defaults(NAMES[:2])
