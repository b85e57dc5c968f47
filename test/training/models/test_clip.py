import numpy as np
import pytest

torch = pytest.importorskip("torch")

from vessel_seg import Segmenter
from vessel_seg.classes import WATER
from vessel_seg.errors import InputError
from vessel_seg_training.export import export
from vessel_seg_training.models import Past, build
from vessel_seg_training.models.clip import ClipInput, align
from vessel_seg_training.models.memory import cell_centres

SIZE = (64, 32)
TINY = {
    "unet3d": {"width": 2},
    "mask2former": {
        "backbone": {"embedding_size": 8, "hidden_sizes": [8, 8, 8, 8], "depths": [1, 1, 1, 1]},
        "transformer": {
            "hidden_dim": 64,
            "feature_size": 64,
            "mask_feature_size": 8,
            "num_queries": 4,
            "encoder_layers": 1,
            "decoder_layers": 4,
            "num_attention_heads": 2,
        },
    },
}


def tiny(name, **options):
    if name == "mask2former":
        pytest.importorskip("transformers")
    torch.manual_seed(0)
    return build(name, size=SIZE, frames=3, interval=0.1, **TINY[name], **options).eval()


def test_alignment_undoes_a_shift_and_the_newest_frame_fills_the_rest():
    newest = torch.rand(1, 3, 32, 64)
    earlier = newest.roll(4, -1)
    earlier[..., :4] = 9
    grid = cell_centres(8, 16, "cpu") + torch.tensor([2 * 4 / 64, 0])
    aligned = align(torch.stack([earlier, newest], 1), grid[None, None])
    assert torch.allclose(aligned[:, 0], newest, atol=1e-4)


def test_a_standardised_clip_keeps_no_cast_and_no_trace_of_other_clips():
    clips, standardise = torch.rand(2, 3, 3, 8, 8) / 2, ClipInput(standardise=True)
    tinted = clips[:1] + torch.tensor([0.5, 0.2, 0]).view(3, 1, 1)
    torch.testing.assert_close(standardise(tinted), standardise(clips)[:3])
    assert not standardise(torch.ones_like(clips)).any()


@pytest.mark.parametrize("levels", [4, 6])
def test_the_side_heads_fit_any_depth(levels):
    net = tiny("unet3d", levels=levels, pose_outputs=3, pose_width=8, flow="flownet")
    shapes = [x.shape for x in net.multitask(torch.rand(2, 3, 3, 32, 64))]
    assert shapes == [(2, 3, 32, 64), (2, 3, 3), (2, 2, 2, 32, 64)]


def test_an_empty_slot_repeats_the_frame_after_it():
    image, memory = torch.ones(1, 3, 32, 64), torch.zeros(1, 2, 3, 32, 64)
    memory[:, 0] = 0.5
    clip = tiny("unet3d").clip_of(image, Past(memory, torch.tensor([[0.1, 0]])))
    assert clip[0, :, 0, 0, 0].tolist() == [0.5, 0.5, 1]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("unet3d", {"pose_outputs": 3, "flow": "flownet"}),
        ("unet3d", {"aligned": True, "flow": "unet", "levels": 4, "standardise": True}),
        ("mask2former", {"pose_outputs": 3}),
    ],
)
def test_the_exported_file_streams_what_the_network_says_of_the_clip(tmp_path, name, options):
    net = tiny(name, **options)
    scene = np.random.default_rng(0).integers(40, 200, (8, 16, 3), np.uint8)
    scene = scene.repeat(4, 0).repeat(4, 1)
    frames = np.stack([scene + 5 * index for index in np.uint8([0, 1, 2])])
    clip = torch.from_numpy(frames[..., ::-1].copy()).permute(0, 3, 1, 2)[None] / 255
    with torch.no_grad():
        if name == "unet3d":
            for _ in range(30):  # Batch statistics, so that the answer depends on the input.
                net.train().vessel_logits(clip)
            net.eval()
        expected, alone = net.vessel_logits(clip)[0, -1], net(clip[:, -1]).logits[0, 1]
    export(net, tmp_path / "model.onnx")
    segmenter = Segmenter(model=tmp_path / "model.onnx", precision="f32")
    for index, frame in enumerate(frames):
        result = segmenter(frame, stamp_ns=index * 100_000_000)
    streamed = torch.from_numpy(result.decision.log_odds[2])
    assert (streamed - expected).abs().mean() < 0.2 * (alone - expected).abs().mean()
    assert not (result.mask == WATER).any()


def test_the_full_width_is_that_of_table_4_3():
    with torch.device("meta"):
        net = build("unet3d")
    widths = [block[0].conv.out_channels for block in (*net.encoder, *net.decoder.blocks)]
    assert widths == [64, 128, 256, 512, 1024, 2048, 1024, 512, 256, 128, 64]


def test_one_seed_gives_every_variant_the_same_u_net():
    plain, headed = tiny("unet3d").state_dict(), tiny("unet3d", pose_outputs=3).state_dict()
    assert all(torch.equal(tensor, headed[name]) for name, tensor in plain.items())


def test_every_seed_starts_a_narrow_u_net_that_can_say_vessel():
    for seed in range(16):
        torch.manual_seed(seed)
        assert build("unet3d", size=SIZE, width=2, levels=4).decoder.out.weight.max() > 0


def test_refuses_a_size_that_does_not_halve_five_times():
    with pytest.raises(InputError, match="multiples of 32"):
        build("unet3d", size=(100, 64))


def test_queries_are_shared_by_a_clip_s_frames_and_not_by_clips():
    net, clips = tiny("mask2former"), torch.rand(2, 3, 3, 32, 64)
    changed = clips.clone()
    changed[0, 0] = 0
    with torch.no_grad():
        before, after = net.queries(clips).masks[-1], net.queries(changed).masks[-1]
    assert not torch.allclose(before[0, :, 2], after[0, :, 2], atol=1e-4)
    assert torch.allclose(before[1], after[1], atol=1e-5)


def test_weights_load_whole_or_not_at_all(tmp_path):
    from safetensors.torch import save_file

    from vessel_seg_training.models.mask2former_weights import load_weights

    net, path = tiny("mask2former"), tmp_path / "weights.safetensors"
    given = {name: tensor + 1 for name, tensor in net.state_dict().items()}
    layer = "model.transformer_module.decoder.layers.0.self_attn"
    parts = [given.pop(f"{layer}.{letter}_proj.weight") for letter in "qkv"]
    save_file(given, path)
    with pytest.raises(InputError, match="3 of"):
        load_weights(net, path)
    theirs = "sem_seg_head.predictor.transformer_self_attention_layers.0.self_attn.in_proj_weight"
    save_file(given | {theirs: torch.cat(parts)}, path)
    load_weights(net, path)
    assert torch.equal(net.get_parameter(f"{layer}.k_proj.weight"), parts[1])
    path.write_bytes(b"\x80\x04 a pickle")
    with pytest.raises(InputError, match="Pickles are never loaded"):
        load_weights(net, path)
