import cv2
import pytest

from vessel_seg import Settings
from vessel_seg.offline import cores


@pytest.mark.parametrize(
    ("given", "pixels", "available", "threads"),
    [
        ({}, 1920 * 1080, 2, 1),
        ({}, 1920 * 1080, 1, 1),
        ({}, 1920 * 1080, 8, 0),
        ({}, 640 * 480, 2, 0),
        ({"threads": 2}, 1920 * 1080, 2, 2),
        ({"model": "heavy.onnx"}, 1920 * 1080, 2, 0),
    ],
)
def test_only_a_shipped_network_on_large_frames_leaves_a_core(
    monkeypatch, given, pixels, available, threads
):
    monkeypatch.setattr(cores, "usable_cores", lambda: available)
    before = cv2.getNumThreads()
    with cores.sharing_cores(Settings(**given), pixels) as settings:
        assert settings.threads == threads
    assert cv2.getNumThreads() == before
