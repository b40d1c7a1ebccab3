import itertools

import numpy as np
import pytest

from segtune.scoring import score
from segtune.segmenters import ub
from segtune.segmenters.ub.split import straight_segments
from tests.segmenters.range_scenes import (
    count_regions,
    defaults,
    parameters_of,
    plane_depth,
    seen,
    tile,
)


def run(points, **changes):
    return ub.segment(points, **defaults("ub", **changes))


def rough(seed, shape=(9, 30)):
    points = seen(plane_depth(shape), noise=1.0, seed=seed)
    points[np.random.default_rng(seed).random(shape) < 0.1] = np.nan
    return points


def segment_image(segments, shape):
    image = np.full(shape, -1)
    for i, (start, stop) in enumerate(zip(segments.starts, segments.stops, strict=True)):
        image.flat[start:stop] = i
    return image


def test_parameters_come_in_the_papers_order():
    assert list(parameters_of("ub")) == [
        "split_tolerance", "grow_tolerance", "seed_length", "seed_overlap", "seed_gap",
        "grow_slack", "min_area",
    ]  # fmt: skip


def test_a_row_is_cut_at_its_jump_and_its_hole():
    depth = np.repeat([1000, 1050, np.nan, 1050], [10, 7, 2, 5])[None]
    segments = straight_segments(seen(depth), 1.0)
    assert segments.starts.tolist() == [0, 10, 19]
    assert segments.stops.tolist() == [10, 17, 24]


@pytest.mark.parametrize("seed", range(5))
def test_segments_are_straight_and_hold_each_measured_pixel_once(seed):
    points = rough(seed)
    segments = straight_segments(points, 1.25)
    spans = list(zip(segments.starts, segments.stops, strict=True))
    held = np.concatenate([np.arange(*span) for span in spans])
    assert np.array_equal(held, np.flatnonzero(~np.isnan(points[..., 2])))
    for start, stop in spans:
        line = points.reshape(-1, 3)[start:stop].astype(float)
        line -= line[0]
        areas = np.linalg.norm(np.cross(line, line[-1]), axis=1)
        assert (areas <= 1.25 * np.linalg.norm(line[-1])).all()
        assert start // 30 == (stop - 1) // 30


def test_a_long_zigzag_is_cut_into_pairs_at_most():
    segments = straight_segments(seen(1000.0 + 50 * (np.arange(600) % 2)[None]), 0.5)
    lengths = segments.stops - segments.starts
    assert lengths.sum() == 600
    assert lengths.max() <= 2


@pytest.mark.parametrize("seed", range(5))
def test_the_graph_agrees_with_the_pixels(seed):
    graph = ub.split_rows(rough(seed), 1.25)
    image = segment_image(graph.segments, (9, 30))
    pairs = itertools.chain(
        zip(image[:-1].flat, image[1:].flat, strict=True),
        zip(image[:, :-1].flat, image[:, 1:].flat, strict=True),
    )
    touching = {(a, b) for a, b in pairs if a != b and min(a, b) >= 0}
    assert sorted(map(tuple, graph.links)) == sorted(touching)
    for i, (first, stop) in enumerate(itertools.pairwise(graph.offsets)):
        expected = [a + b - i for a, b in touching if i in (a, b)]
        assert sorted(graph.neighbours[first:stop]) == sorted(expected)

    lengths = np.bincount(image[image >= 0])
    columns = set(zip(image[:-2].flat, image[1:-1].flat, image[2:].flat, strict=True))
    triples = [list(t) for t in sorted(columns) if min(t) >= 0 and lengths[list(t)].min() > 1]
    assert graph.seeds.triples.tolist() == sorted(triples, key=lambda t: -lengths[t].sum())


def test_grow_tolerance_decides_whether_a_low_step_is_a_border():
    points, _ = tile(30, 3)
    assert count_regions(run(points, split_tolerance=0.5, grow_tolerance=1)) == 2
    assert count_regions(run(points, split_tolerance=0.5, grow_tolerance=5)) == 1


def test_grow_slack_lets_a_large_region_cross_a_step():
    depth = np.full((200, 200), 1000.0)
    depth[190:] -= 2
    assert count_regions(run(seen(depth), grow_tolerance=1, grow_slack=0)) == 2
    assert count_regions(run(seen(depth), grow_tolerance=1, grow_slack=0.4)) == 1


def test_seed_length_is_the_least_that_seeds():
    points = seen(plane_depth((40, 10)))
    assert run(points, seed_length=10).all()
    assert not run(points, seed_length=11).any()


def test_seed_overlap_is_the_least_that_seeds():
    rows, columns = np.indices((30, 100))
    points = seen(plane_depth((30, 100)))
    points[(columns < 3 * rows) | (columns >= 3 * rows + 10)] = np.nan
    assert run(points, seed_overlap=0.7).any()
    assert not run(points, seed_overlap=0.71).any()


def test_seed_gap_refuses_sparse_points():
    points = seen(plane_depth((30, 30), depth=5000))
    assert run(points, seed_gap=5.1).all()
    assert not run(points, seed_gap=4.9).any()


def test_rows_across_a_jump_seed_nothing():
    depth = np.repeat([1000.0, 1100.0], 2)[:, None].repeat(100, axis=1)
    assert not run(seen(depth)).any()


def test_the_border_step_takes_back_what_growing_overran():
    shape = (40, 60)
    faces = np.stack([plane_depth(shape, 0, 0.25), plane_depth(shape, 0, -0.25)])
    assert score(faces.argmax(axis=0) + 1, run(seen(faces.max(axis=0)))).auc == 1
