import math

import cv2
import numpy as np
import pytest
from sea import CAMERA, block, pose_at, render

from vessel_seg.calibration.hull import HullFinder
from vessel_seg.classes import OBSTACLE, SKY, WATER

BOW = render(pose_at(), [block(1.5, 0, 3, 1, 0.5)]) == OBSTACLE
QUAY = block(0, -3, 200, 3)


def find(poses, things=(), bow=BOW, bow_class=OBSTACLE, calm_from=240, seen=None):
    rng, finder = np.random.default_rng(0), HullFinder(CAMERA.size)
    for pose in poses:
        mask = render(pose, things)
        waves = cv2.resize(rng.uniform(40, 100, (60, 80)), CAMERA.size)
        waves[calm_from:] = 70
        grey = np.select([mask == SKY, mask == WATER], [200, waves], 120)
        grey[bow], mask[bow if seen is None else seen] = 160, bow_class
        grey += rng.normal(0, 2, grey.shape)
        finder.add(pose.body_rpy[2], grey.astype(np.uint8), mask)
    return finder.find()


def grown(flags, pixels):
    return cv2.dilate(flags.view(np.uint8), None, iterations=pixels) > 0


def leaving():
    """Long alongside, then away in a turn."""
    turn = [
        pose_at(12 * math.sin(a), 12 - 12 * math.cos(a), math.degrees(a))
        for a in np.arange(0, 1.4, 0.04)
    ]
    return [pose_at(x) for x in np.linspace(-30, 0, 40)] + turn


@pytest.mark.parametrize("bow_class", [OBSTACLE, WATER])
def test_the_bow_is_found_whatever_the_model_calls_it_and_the_quay_is_not(bow_class):
    hull = find(leaving(), [QUAY], bow_class=bow_class) > 0
    assert hull[BOW].mean() > 0.99
    assert not hull[~grown(BOW, 8)].any()


def test_glassy_water_round_the_bow_is_no_hull():
    hull = find(leaving(), calm_from=np.flatnonzero(BOW.any(axis=1))[0] - 10) > 0
    assert hull[BOW].mean() > 0.99
    assert not hull[~grown(BOW, 8)].any()


def test_a_bow_that_the_model_draws_too_wide_is_covered():
    wide = grown(BOW, 8)
    assert find(leaving(), seen=wide)[wide].all()


def test_a_steady_horizon_is_no_hull():
    assert not find(leaving(), bow=np.zeros_like(BOW)).any()


def test_without_a_turn_it_cannot_tell():
    assert find(leaving()[:40], [QUAY]) is None
