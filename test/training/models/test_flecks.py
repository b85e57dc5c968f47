import pytest

torch = pytest.importorskip("torch")

from vessel_seg.classes import OBSTACLE, WATER
from vessel_seg_training.models.flecks import WINDOW, fade_flecks

CORE = 0.85


def faded(solid):
    probabilities = torch.zeros(1, 4, *solid.shape)
    probabilities[0, OBSTACLE], probabilities[0, WATER] = solid, 1 - solid
    return fade_flecks(probabilities, CORE)[0, OBSTACLE]


def speck(probability):
    solid = torch.zeros(40, 48)
    solid[20:23, 20:23] = probability
    return solid


def test_a_faint_speck_alone_on_the_water_is_water():
    assert faded(speck(0.8)).max() < 0.4


def test_a_sure_core_keeps_its_faint_rim():
    buoy = speck(0.6)
    buoy[21, 21] = 0.96
    torch.testing.assert_close(faded(buoy), buoy)


def test_a_faint_speck_beside_the_shore_stays():
    solid = speck(0.6)
    solid[:18] = 1
    torch.testing.assert_close(faded(solid), solid)


@pytest.mark.parametrize("rows", [slice(0, 40), slice(0, WINDOW), slice(15, 15 + WINDOW)])
def test_a_doubtful_wall_stays_to_the_images_border(rows):
    solid = torch.zeros(40, 48)
    solid[rows] = 0.6
    torch.testing.assert_close(faded(solid), solid)


@pytest.mark.parametrize("seed", range(5))
def test_probabilities_stay_probabilities_and_sure_things_stay_sure(seed):
    logits = torch.randn(2, 4, 32, 32, generator=torch.Generator().manual_seed(seed)) * 2
    logits[:, WATER] += 3 + seed
    before = logits.softmax(dim=1)
    after = fade_flecks(before, CORE)
    torch.testing.assert_close(after.sum(dim=1), torch.ones(2, 32, 32))
    assert after.min() >= 0
    sure = before[:, WATER] < 0.05
    torch.testing.assert_close(after[:, WATER][sure], before[:, WATER][sure])
