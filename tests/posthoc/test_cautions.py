from dataclasses import replace

import pytest

from segtune.posthoc.cautions import edge_notes, unused_image_notes
from tests.records import make_record, make_splits


def notes_on(sigmas, recommended):
    record = make_record(gains=(0,))
    settings = tuple(record.recommended | {"sigma": sigma, "min_area": 5} for sigma in sigmas)
    training = replace(record.kept, settings=settings)
    chosen = settings[recommended]
    return list(edge_notes(replace(record, trainings=(training,), recommended=chosen)))


def test_an_edge_is_noted_when_recommended_or_common():
    assert notes_on([4.0, 2.0, 2.0], recommended=1) == []
    (note,) = notes_on([4.0, 2.0, 2.0], recommended=0)
    assert "sigma is at the high edge of its range, 4, in 1 of 3" in note
    (note,) = notes_on([0.5, 0.5, 2.0], recommended=2)
    assert "low edge" in note


def test_pools_that_the_sets_barely_touch_are_noted():
    assert not list(unused_image_notes(make_record()))
    assert len(list(unused_image_notes(make_record(splits=make_splits(200))))) == 3


@pytest.mark.parametrize(("default", "notes"), [(1, 1), (0, 0)])
def test_an_edge_of_zero_is_noted_unless_it_is_the_default(default, notes):
    record = make_record(gains=(0,))
    sigma = replace(record.parameters[0], low=0, default=default, log=False)
    chosen = record.recommended | {"sigma": 0.0}
    training = replace(record.kept, settings=(chosen,))
    record = replace(record, parameters=(sigma,), trainings=(training,), recommended=chosen)
    assert len(list(edge_notes(record))) == notes
