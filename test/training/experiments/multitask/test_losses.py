import pytest

torch = pytest.importorskip("torch")

from vessel_seg_training.datasets.camera_motion import COLUMNS
from vessel_seg_training.experiments.catalogue import load_config
from vessel_seg_training.experiments.multitask.losses import (
    endpoint_error,
    field_error,
    mask_losses,
    posenet_loss,
)
from vessel_seg_training.experiments.multitask.query_loss import query_losses, vessel_masks


def test_empty_masks_cost_nothing_and_unlabelled_pixels_are_left_out():
    logits, truth, known = torch.full((1, 8, 8), -30.0), torch.zeros(1, 8, 8), torch.ones(1, 8, 8)
    logits[:, :2], known[:, :2] = 30, 0
    assert [x.item() for x in mask_losses(logits, truth, known)] == pytest.approx([0, 0], abs=1e-6)


def test_posenet_loss_sums_the_norms_and_scales_only_the_quaternion():
    row = dict.fromkeys(COLUMNS, 0.0) | {"yaw_rate": 0.1, "vx": 3, "vz": 4, "z": 200, "qw": 1}
    rows = torch.tensor([[*row.values()]])
    predicted = torch.zeros(1, 11)
    predicted[0, 7] = 5
    assert posenet_loss(predicted[:, :3], rows, "angular").item() == pytest.approx(0.1)
    assert posenet_loss(predicted[:, :6], rows, "velocities").item() == pytest.approx(5.1)
    assert posenet_loss(predicted, rows, "all").item() == pytest.approx(7.1)


def test_the_endpoint_error_is_a_pixel_s_and_equation_4_12_the_whole_field_s():
    flow = torch.tensor([3.0, 4]).view(2, 1, 1).expand(1, 4, 2, 5, 5)
    assert endpoint_error(0 * flow, flow).item() == pytest.approx(5)
    assert field_error(0 * flow, flow).item() == pytest.approx(50)


def queries_for(instances):
    masks = torch.full((2, 1, 4, 2, 8, 8), -30.0)
    masks[:, :, [3, 0]] += 60 * vessel_masks(instances, 2)
    classes = torch.tensor([[9.0, -9], [-9, 9], [-9, 9], [9, -9]]).expand(2, 1, 4, 2)
    batch = {"instances": instances, "known": torch.ones(1, 2, 8, 8)}
    return classes, masks, batch | {"motion": torch.zeros(1, 2, len(COLUMNS))}


def test_a_vessel_is_matched_to_one_query_for_the_whole_clip():
    instances = torch.zeros(1, 2, 8, 8, dtype=torch.uint8)
    instances[..., :2, :], instances[..., 5:, :] = 1, 2
    classes, masks, batch = queries_for(instances)
    recipe, pose = load_config("multitask", "smoke").mask2former, torch.zeros(2, 1, 4, 2, 3)
    pose[:, :, 1:3] = 5
    assert sum(query_losses(classes, masks, pose, batch, recipe, 3).values()) < 1e-4
    masks[:, :, [3, 0], 1] = masks[:, :, [0, 3], 1]
    assert query_losses(classes, masks, None, batch, recipe, 3)["dice_loss"] > 1


def test_a_batch_without_vessels_trains_the_classes_alone():
    classes, masks, batch = queries_for(torch.zeros(1, 2, 8, 8, dtype=torch.uint8))
    terms = query_losses(
        classes, masks, None, batch, load_config("multitask", "smoke").mask2former, 2
    )
    assert terms["class_loss"] > 1
    assert terms["dice_loss"] == terms["bce_loss"] == 0
