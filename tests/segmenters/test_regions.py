import numpy as np

from segtune.segmenters.regions import drop_small_regions, four_neighbours, painted


def test_small_regions_go_and_the_rest_are_numbered_from_one():
    labels = np.array([[9, 9, 2], [0, 0, 0], [5, 7, 5]])
    assert drop_small_regions(labels, 2).tolist() == [[2, 2, 0], [0, 0, 0], [1, 0, 1]]


def test_the_label_type_grows_with_the_number_of_regions():
    for count, dtype in ((255, np.uint8), (256, np.uint16)):
        labels = np.arange(1, count + 1)[None]
        result = drop_small_regions(labels, 0)
        assert result.dtype == dtype
        assert np.array_equal(result, labels)


def test_spans_are_painted_in_any_order():
    starts, stops, owners = np.array([[6, 0, 1, 4], [8, 1, 3, 5], [2, 1, 1, 1]], np.uint32)
    assert painted(starts, stops, owners, (2, 4)).tolist() == [[1, 1, 1, 0], [1, 0, 2, 2]]


def test_neighbours_never_leave_the_image_or_wrap_round():
    assert four_neighbours(4, 3, 9) == (1, 3, 5, 7)
    assert four_neighbours(2, 3, 9) == (2, 1, 2, 5)
    assert four_neighbours(6, 3, 9) == (3, 6, 7, 6)
