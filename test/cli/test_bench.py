import json
import sys

import footage
import pytest
import tiny_model

from vessel_seg.cli import main
from vessel_seg.io import write_image


@pytest.fixture
def bench(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    tiny_model.write(tmp_path / "tiny.onnx")
    tiny_model.write(tmp_path / "peer.onnx", stored=None)
    (tmp_path / "frames").mkdir()
    for index in range(3):
        write_image(
            tmp_path / "frames" / f"{index}.png", footage.photograph(footage.rolling(index))
        )

    def run(words):
        common = "vessel-seg bench --model tiny.onnx --rounds 1 --size 96x64 --device cpu"
        monkeypatch.setattr(sys, "argv", f"{common} {words}".split())
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    return run


def test_stages_and_peers_are_timed_and_saved(bench, tmp_path, capsys):
    assert bench("frames --peer peer.onnx -o out") == 0
    report = json.loads((tmp_path / "out" / "bench.json").read_text())
    assert (report["format_version"], report["size"]) == (1, [96, 64])
    assert list(report["segmenter"]) == ["images only"]
    own = report["segmenter"]["images only"]
    assert own["calls"] == report["peers"]["peer.onnx"]["calls"] == 10
    assert list(own["stages"]) == [
        "resize",
        "checks",
        "warp",
        "network",
        "mask",
        "scene",
        "shorelines",
    ]
    assert "x images only" in capsys.readouterr().out
    assert "--overwrite" in bench("frames -o out")


def test_the_demo_is_timed_with_and_without_pose(bench, capsys):
    assert bench("") == 0
    assert "with pose" in capsys.readouterr().out


def test_a_rig_is_timed(bench, tmp_path):
    assert bench("frames --cameras 3 -o out") == 0
    assert json.loads((tmp_path / "out" / "bench.json").read_text())["rig"]["cameras"] == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("frames --size big", "1280x720"),
        ("frames --size 99999x99999", "limit"),
        ("frames --peer frames/0.png", "ONNX"),
        ("frames --cameras 2 --peer peer.onnx", "Leave out"),
        ("frames --precision int4", "precision"),
    ],
)
def test_mistakes_get_one_line(bench, words, message):
    assert message in bench(words)


def test_blind_frames_are_not_timed(bench, tmp_path):
    write_image(tmp_path / "black.png", footage.photograph(footage.rolling(0)) * 0)
    assert "black" in bench("black.png")
