"""Painting regions, and settling their borders pixel by pixel."""

import numpy as np

from segtune.compiled import kernel
from segtune.segmenters.geometry import plane_at, plane_distance, point_at


@kernel
def paint(graph, owners, numbers):
    height, width, _ = graph.points.shape
    starts, stops = graph.segments.starts, graph.segments.stops
    labels = np.zeros(height * width, numbers.dtype)
    first = 0
    for i in range(len(owners)):
        if i + 1 == len(owners) or owners[i + 1] != owners[i] or starts[i + 1] != stops[i]:
            labels[starts[first] : stops[i]] = numbers[owners[i]]
            first = i + 1
    return labels


@kernel
def first_claims(graph, owners, numbers):
    width = graph.points.shape[1]
    starts, stops, links = graph.segments.starts, graph.segments.stops, graph.links
    claims = np.empty((2 * (graph.points.size // 3 + len(owners)), 2), np.uint32)
    count = 0
    for link in range(len(links)):
        a, b = links[link, 0], links[link, 1]
        la, lb = numbers[owners[a]], numbers[owners[b]]
        if la == lb:
            continue
        step = width
        start, stop = max(starts[a] + width, starts[b] + 0), min(stops[a] + width, stops[b] + 0)
        if start >= stop:
            step, start, stop = 1, starts[b] + 0, starts[b] + 1
        for pixel in range(start, stop):
            claims[count, 0], claims[count, 1] = pixel, la
            count += la != 0
            claims[count, 0], claims[count, 1] = pixel - step, lb
            count += lb != 0
    return claims[:count]


@kernel
def settle(points, labels, planes, claims, tolerance, reach, steal):
    height, width, _ = points.shape
    flat = points.reshape(height * width, 1, 3)
    total = 0
    for turn in range(reach):
        total += len(claims)
        following = np.empty((4 * len(claims) + 1, 2), np.uint32)
        count = 0
        for k in range(len(claims)):
            pixel, label = claims[k, 0], claims[k, 1]
            point, holder = point_at(flat, pixel, 0), labels[pixel]
            if holder and turn >= steal:
                continue
            bar = plane_distance(plane_at(planes, holder), point) if holder else tolerance
            if plane_distance(plane_at(planes, label), point) < bar:
                labels[pixel] = label
                column = pixel % width
                for other, inside in (
                    (pixel - width, pixel >= width),
                    (pixel - 1, column > 0),
                    (pixel + 1, column + 1 < width),
                    (pixel + width, pixel + width < len(labels)),
                ):
                    if inside:
                        following[count, 0], following[count, 1] = other, label
                        count += labels[other] != label
        claims = following[:count]
        if count == 0:
            break
    return total
