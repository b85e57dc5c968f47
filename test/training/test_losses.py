import pytest

torch = pytest.importorskip("torch")

from vessel_seg.classes import OBSTACLE, SKY, VESSEL, WATER
from vessel_seg_training import labels, losses


def sure_of(class_id):
    logits = torch.zeros(1, 4, 32, 32)
    logits[:, class_id] = 12
    return logits


def total(class_id, label):
    label = torch.full((1, 32, 32), label, dtype=torch.uint8)
    return sum(losses.segmentation_loss(sure_of(class_id), label).values()).item()


@pytest.mark.parametrize("class_id", [OBSTACLE, SKY, VESSEL])
def test_a_water_only_label_accepts_anything_but_water(class_id):
    assert total(class_id, labels.NOT_WATER) < 1e-3
    assert total(class_id, labels.WATER_ONLY) > 5


def test_water_where_there_is_none_costs():
    assert total(WATER, labels.NOT_WATER) > 5


def test_ignored_pixels_cost_nothing():
    assert total(WATER, labels.ANY) == 0


def test_a_buoy_weighs_more_than_the_shore_and_the_shore_more_than_open_water():
    label = torch.full((1, 96, 96), labels.WATER_ONLY, dtype=torch.uint8)
    label[:, :20] = label[:, 60:64, 40:44] = labels.OBSTACLE_ONLY
    weights = losses.pixel_weights(label)[0]
    assert weights[62, 42] > weights[19, 48] > weights[40, 80] == 1


@pytest.mark.parametrize("side", [4, 5, 7])
def test_a_lone_speck_weighs_as_much_whatever_its_size(side):
    label = torch.full((1, 96, 96), labels.WATER_ONLY, dtype=torch.uint8)
    label[:, 40 : 40 + side, 40 : 40 + side] = labels.OBSTACLE_ONLY
    weight = losses.pixel_weights(label)[label == labels.OBSTACLE_ONLY].sum()
    assert losses.SPECK_WEIGHT < weight < 1.4 * losses.SPECK_WEIGHT


def test_a_ghost_costs_the_same_at_any_size_but_nothing_beside_the_shore():
    label = torch.full((1, 96, 96), labels.WATER_ONLY, dtype=torch.uint8)
    label[:, :20] = labels.OBSTACLE_ONLY

    def cost(rows, columns):
        water = (label == labels.WATER_ONLY).float()
        water[:, rows, columns] = 0
        return losses.ghost_loss(water, label)

    assert cost(70, 70) == cost(slice(66, 90), slice(66, 90)) == 1
    assert cost(22, 70) == 0


def test_dice_of_two_empty_masks_is_no_loss():
    assert losses.dice_loss(torch.zeros(2, 8, 8), torch.zeros(2, 8, 8)) == 0
