import json
import shutil
from importlib import import_module

import pytest

pytest.importorskip("torch")

from toy_experiment import Toy, ToyConfig

from vessel_seg.errors import InputError, needs_extra
from vessel_seg_training.experiments.catalogue import SCALES, load_config
from vessel_seg_training.experiments.runner import run_experiment, write_report


def toy(out, count=3, data=None, **options):
    return Toy(ToyConfig(count=count), data, out, **options)


def results(out):
    return json.loads((out / "results.json").read_text(), parse_constant=pytest.fail)


def test_writes_versioned_results_and_tables(tmp_path):
    run_experiment(toy(tmp_path))
    stored = results(tmp_path)
    assert (stored["format_version"], stored["summary"], stored["missing"]) == (1, {"total": 5}, [])
    assert stored["jobs"]["square-2"]["result"] == {"value": 4, "undefined": None}
    assert "| square-2 | 4.000 |" in (tmp_path / "tables.md").read_text()
    assert (tmp_path / "tables/squares.csv").read_text().splitlines()[-1] == "square-2,4.0"


def test_a_failed_job_stops_no_other_and_is_all_that_a_second_call_does(tmp_path):
    run_experiment(toy(tmp_path), only=["*-0"])
    (tmp_path / "break-square-1").touch()
    with pytest.raises(InputError, match="square-1: out of memory"):
        run_experiment(toy(tmp_path))
    assert results(tmp_path)["missing"] == ["square-1"]
    (tmp_path / "break-square-1").unlink()
    assert run_experiment(toy(tmp_path)).summary == {"total": 5}
    steps = (tmp_path / "steps").read_text().split()
    assert steps == ["prepare", "square-0", "square-2", "square-1"]


def test_the_report_needs_only_the_small_files(tmp_path):
    run_experiment(toy(tmp_path / "a"))
    shutil.copytree(tmp_path / "a/jobs", tmp_path / "b/jobs")
    shutil.copy(tmp_path / "a/run.json", tmp_path / "b")
    write_report(toy(tmp_path / "b"))
    assert results(tmp_path / "a") == results(tmp_path / "b")


def test_a_run_opens_after_its_scale_has_changed_or_gained_a_setting(tmp_path):
    run_experiment(toy(tmp_path), only=["*-1"])
    run = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(run | {"config": {}}))
    assert write_report(toy(tmp_path, 4)).summary == {"total": 1}
    assert results(tmp_path)["config"] == {"count": 3}
    assert run_experiment(toy(tmp_path)).summary == {"total": 5}


def test_refuses_to_mix_runs_or_to_write_among_other_files(tmp_path):
    out = tmp_path / "out"
    run_experiment(toy(out))
    with pytest.raises(InputError, match=r"config\.count is 3, not 4"):
        run_experiment(toy(out, 4))
    with pytest.raises(InputError, match="source"):
        run_experiment(toy(out, data=tmp_path))
    with pytest.raises(InputError, match="inside"):
        run_experiment(toy(out, data=out / "data"))
    with pytest.raises(InputError, match="holds other files"):
        run_experiment(toy(tmp_path))
    with pytest.raises(InputError, match="No job matches 'cube"):
        run_experiment(toy(out), only=["cube*"])


def test_a_corrected_command_may_reuse_the_folder(tmp_path):
    with pytest.raises(InputError, match="Too few"):
        run_experiment(toy(tmp_path, 0))
    assert run_experiment(toy(tmp_path, 2)).summary == {"total": 1}


def test_a_missing_package_is_named_without_a_traceback(tmp_path, monkeypatch, caplog):
    def run(*_):
        with needs_extra("train"):
            import_module("absent_package")

    monkeypatch.setattr(Toy, "run", run)
    with pytest.raises(InputError, match="absent_package is not installed"):
        run_experiment(toy(tmp_path))
    assert "Traceback" not in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format_version": 99}', "Upgrade"), ("{", "damaged"), ("[]", "version")]
)
def test_refuses_a_result_that_it_cannot_read(tmp_path, text, cause):
    run_experiment(toy(tmp_path))
    (tmp_path / "jobs/square-1.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        write_report(toy(tmp_path))


def test_workers_give_the_same_results(tmp_path):
    assert run_experiment(toy(tmp_path / "a", workers=2)) == run_experiment(toy(tmp_path / "b"))


@pytest.mark.parametrize("scale", SCALES)
def test_a_config_file_replaces_single_values(tmp_path, scale):
    path = tmp_path / "mine.yaml"
    path.write_bytes(b"\xef\xbb\xbfunet:\r\n  schedule: {learning_rate: 1e-2}\r\n")
    shipped, mine = load_config("multitask", scale), load_config("multitask", scale, path)
    assert mine.unet.schedule.learning_rate == 0.01
    assert (mine.unet.schedule.steps, mine.flow) == (shipped.unet.schedule.steps, shipped.flow)


def test_names_what_is_wrong_with_a_command(tmp_path):
    (tmp_path / "mine.yaml").write_text("unet: {widht: 3}")
    with pytest.raises(InputError, match=r"unet\.widht"):
        load_config("multitask", "smoke", tmp_path / "mine.yaml")
    with pytest.raises(InputError, match="smoke, small, paper"):
        load_config("multitask", "big")
    with pytest.raises(InputError, match="multitask"):
        load_config("thesis", "smoke")
