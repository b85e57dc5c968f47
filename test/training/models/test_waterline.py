import pytest

torch = pytest.importorskip("torch")

from vessel_seg.classes import OBSTACLE, SKY, WATER
from vessel_seg_training.models import Past
from vessel_seg_training.models.memory import STATE_CHANNELS, Memory, cell_centres, warp
from vessel_seg_training.models.waterline import horizon_penalty

STILL = cell_centres(4, 4, torch.device("cpu"))[None]


@pytest.fixture(params=["gated", "fixed"])
def memory(request):
    """The stickiest that training or a recipe could make."""
    if request.param == "fixed":
        return Memory(1, blend=0.99)
    gated = Memory(1)
    torch.nn.init.constant_(gated.gate[-2].bias, 100)
    return gated


def water_over_time(memory, alone):
    state, steadied = torch.zeros(1, STATE_CHANNELS, 16, 16), []
    for water in alone:
        now = torch.full((1, 4, 16, 16), 1e-6)
        now[:, WATER], now[:, OBSTACLE] = water, 1 - water
        past = Past(state[:, None], torch.ones(1, 1), STILL[:, None])
        state = memory(now, torch.zeros(1, 1, 8, 8), past).feature
        steadied.append(state[0, WATER, 8, 8].item())
    return steadied


def test_an_empty_memory_changes_nothing(memory):
    assert water_over_time(memory, [0.3]) == pytest.approx([0.3], abs=1e-4)


def test_a_sure_obstacle_shows_at_once(memory):
    assert water_over_time(memory, [0.999] * 3 + [0.04])[-1] < 0.5


def test_a_doubtful_obstacle_shows_in_its_second_frame(memory):
    *_, first, second = water_over_time(memory, [0.999] * 3 + [0.48, 0.48])
    assert first > 0.5 > second


def test_a_coarse_grid_shifts_a_fine_picture_exactly():
    picture = torch.arange(256.0).view(1, 1, 16, 16)
    shifted = warp(picture, STILL + torch.tensor([2 * 3 / 16, 0]))
    torch.testing.assert_close(shifted[..., :13], picture[..., 3:], atol=1e-3, rtol=0)
    assert shifted[..., 13:].abs().max() < 1e-3


def test_the_horizon_prior_ignores_five_degrees_of_error():
    degrees = torch.tensor([-20.0, -5, 0, 5, 20]).view(1, 1, 1, 5)
    penalty = horizon_penalty(torch.tanh(degrees.deg2rad() / 0.1))[0, :, 0]
    assert penalty.nonzero().tolist() == [[WATER, 4], [SKY, 0]]
