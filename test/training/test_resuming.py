import pytest

from vessel_seg.errors import InputError

pytest.importorskip("torch")

from vessel_seg_training.shipped.output import claim


def test_a_folder_with_results_takes_only_the_run_that_made_them(tmp_path):
    (tmp_path / "frames").mkdir()
    with pytest.raises(InputError, match=r"no training\.json"):
        claim(tmp_path, recipe={"steps": 2})
    (tmp_path / "training.json").write_text('{"recipe": {"size": [4, 3], "steps": 2}, "data": "d"}')
    claim(tmp_path, recipe={"steps": 2, "size": (4, 3)}, data="d")
    with pytest.raises(InputError, match=r"recipe\.steps is 2, not 3"):
        claim(tmp_path, recipe={"steps": 3, "size": (4, 3)}, data="d")
