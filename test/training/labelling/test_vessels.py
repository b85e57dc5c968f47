import numpy as np
import pytest
from harbour import harbour, paint, write_harbour

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from vessel_seg.errors import InputError
from vessel_seg_training import labels
from vessel_seg_training.datasets import open_dataset, to_class_sets
from vessel_seg_training.labelling.sam import Sam
from vessel_seg_training.labelling.vessels import (
    VesselLabeller,
    label_vessels,
    mark_vessels,
)

LABEL = to_class_sets(np.where(harbour() == 3, 0, harbour()).astype(np.uint8), "water_sky")


@pytest.fixture(scope="module")
def labeller(tmp_path_factory):
    """The real architectures, tiny and untrained; the detector sees a boat in the middle."""
    root = tmp_path_factory.mktemp("models")
    torch.manual_seed(0)
    backbone = {"model_type": "sam2_hiera_det_model"}
    backbone |= {"hidden_size": 8, "embed_dim_per_stage": [8, 16, 32, 64], "image_size": [128, 128]}
    backbone |= {"blocks_per_stage": [1, 1, 1, 1], "global_attention_blocks": []}
    vision = {"backbone_config": backbone, "backbone_channel_list": [64, 32, 16, 8]}
    vision |= {"backbone_feature_sizes": [[32, 32], [16, 16], [8, 8]]}
    sam = transformers.Sam2Config(
        vision_config=vision,
        prompt_encoder_config={"image_size": 128},
        mask_decoder_config={"mlp_dim": 16},
    )
    transformers.Sam2Model(sam).save_pretrained(root / "sam")
    trunk = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[4] * 4, depths=[1] * 4)
    config = transformers.DetrConfig(
        backbone_config=trunk, d_model=32, encoder_layers=1, decoder_layers=1, num_queries=1,
        encoder_ffn_dim=8, decoder_ffn_dim=8, id2label={0: "boat"}, label2id={"boat": 0},
    )  # fmt: skip
    detector = transformers.DetrForObjectDetection(config)
    for layer, bias in (
        (detector.class_labels_classifier, torch.tensor([9.0, 0])),
        (
            detector.bbox_predictor.layers[-1],
            torch.tensor([56 / 128, 64 / 96, 0.125, 0.125]).logit(),
        ),
    ):
        layer.weight.data.zero_()
        layer.bias.data = bias
    detector.save_pretrained(root / "detr")
    return VesselLabeller(str(root / "detr"), str(root / "sam"), "cpu")


def test_an_outline_is_cut_to_the_label_and_doubt_is_kept():
    with_reflection = np.zeros(LABEL.shape, bool)
    with_reflection[60:76, 50:62] = True
    refined = mark_vessels(LABEL, [with_reflection], np.array([[50, 60, 62, 76], [0, 25, 20, 35]]))
    assert np.array_equal(refined == labels.VESSEL_ONLY, harbour() == 3)
    assert refined[30, [10, 100]].tolist() == [labels.SOLID, labels.OBSTACLE_ONLY]
    assert not (refined & ~LABEL).any()


def test_an_outline_that_the_label_contradicts_is_not_believed():
    refined = mark_vessels(LABEL, [harbour() != 2], np.array([[50, 60, 62, 68]]))
    assert (refined[harbour() == 3] == labels.SOLID).all()


def test_a_known_vessel_stays_one():
    assert np.array_equal(mark_vessels(to_class_sets(harbour()), [], []), to_class_sets(harbour()))


def test_a_batch_of_mixed_sizes_only_narrows_its_labels(labeller):
    image = paint(harbour())
    ((sure, doubtful),) = labeller.detect([image])
    assert (sure.round().tolist(), len(doubtful)) == ([[48, 58, 64, 70]], 0)
    unlabelled = np.full((24, 32), labels.ANY, np.uint8)
    first, second = labeller([image, image[::2, ::2]], [LABEL, unlabelled])
    assert first.all()
    assert not (first & ~LABEL).any()
    assert np.array_equal(first & labels.VESSEL_ONLY > 0, harbour() == 3)
    assert second[0, 0] == labels.ANY ^ labels.VESSEL_ONLY
    assert second[16, 14] & labels.VESSEL_ONLY


def test_points_give_a_mask_of_the_pictures_size(labeller):
    (picture,) = labeller.sam.encode([paint(harbour())])
    assert picture.at_points([(5, 80)], np.zeros((0, 2))).shape == harbour().shape
    assert picture.odds_at_points([(5, 80)], [(5, 5)]).shape == harbour().shape


def test_quick_halves_what_sam_sees_and_not_its_masks(labeller):
    sam = Sam(labeller.sam.model.name_or_path, "cpu", quick=True)
    assert sam.side == labeller.sam.side // 2
    assert sam.encode([paint(harbour())])[0].in_boxes([48, 58, 64, 70]).shape == (1, 96, 128)


def test_a_data_set_is_copied_as_model_labelled(labeller, tmp_path):
    dataset = open_dataset(write_harbour(tmp_path / "in", frames=2))
    label_vessels(dataset.where(lambda record: record.name == "f0"), tmp_path / "out", labeller)
    label_vessels(dataset, tmp_path / "out", labeller)
    copy = open_dataset(tmp_path / "out")
    assert [(r.name, r.split, r.stamp_ns) for r in copy] == [
        ("f0", "test", 0),
        ("f1", "test", 10**8),
    ]
    assert copy.labelled_by == "painted; vessels model-labelled by detr and sam"


def test_an_absent_model_or_device_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        Sam(str(tmp_path), "cpu")
    with pytest.raises(InputError, match="device 'abacus'"):
        Sam(str(tmp_path), "abacus")
