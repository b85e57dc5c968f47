import os
import socket
import subprocess
import sys

import pytest

torch = pytest.importorskip("torch")

from vessel_seg.errors import InputError
from vessel_seg.inference.spec import ModelSpec
from vessel_seg_training.checkpoint import read_tensors, write_tensors
from vessel_seg_training.labels import OBSTACLE_ONLY, WATER_ONLY
from vessel_seg_training.losses import segmentation_loss
from vessel_seg_training.models import Step, StreamingNet
from vessel_seg_training.muon import orthogonalise
from vessel_seg_training.schedule import Schedule
from vessel_seg_training.trainer import CHECKPOINT, fit

SCHEDULE = Schedule(steps=40, learning_rate=0.03, average=0.8, report_every=5, checkpoint_seconds=0)


class Pointwise(StreamingNet):
    def __init__(self):
        super().__init__(ModelSpec(architecture="pointwise", size=(32, 32)))
        torch.manual_seed(0)
        self.first = torch.nn.Conv2d(3, 20, 1)
        self.conv = torch.nn.Conv2d(20, 20, 1)

    def forward(self, image, past=None, horizon=None):
        return Step(self.conv(self.first(image - 0.5))[:, :4])


def blue_is_water(step, generator):
    image = torch.rand(4, 3, 32, 32, generator=generator)
    return {
        "image": image,
        "label": torch.where(image[:, 2] > 0.5, WATER_ONLY, OBSTACLE_ONLY).byte(),
    }


def loss(net, batch):
    return segmentation_loss(net(batch["image"]).logits, batch["label"])


def trained(out=None, batches=blue_is_water, schedule=SCHEDULE):
    net = Pointwise()
    return net, fit(net, batches, loss, schedule, out)


@pytest.mark.parametrize("optimiser", ["adamw", "muon"])
def test_it_learns_and_writes_curves(tmp_path, optimiser):
    _, curves = trained(tmp_path, schedule=SCHEDULE.model_copy(update={"optimiser": optimiser}))
    assert curves[-1]["loss"] < curves[0]["loss"] / 2
    assert len((tmp_path / "curves.csv").read_text().splitlines()) == 1 + 40 // 5


@pytest.mark.parametrize("optimiser", ["adamw", "muon", "sgd"])
def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, optimiser):
    schedule = SCHEDULE.model_copy(update={"optimiser": optimiser})
    steps = []

    def dies_once(step, generator):
        steps.append(step)
        if steps.count(17) == 1 and step == 17:
            raise KeyboardInterrupt
        return blue_is_water(step, generator)

    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path, dies_once, schedule)
    resumed, _ = trained(tmp_path, dies_once, schedule)
    assert steps == [*range(18), *range(17, 40)]
    assert torch.equal(resumed.conv.weight, trained(schedule=schedule)[0].conv.weight)


def test_a_rate_factor_of_zero_freezes():
    net, _ = trained(schedule=SCHEDULE.model_copy(update={"rate_factors": {"first": 0}}))
    assert torch.equal(net.first.weight, Pointwise().first.weight)
    assert not torch.equal(net.conv.weight, Pointwise().conv.weight)


@pytest.mark.parametrize("shape", [(20, 60), (60, 20)])
def test_muon_evens_out_the_directions_of_a_step(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    matrix *= torch.logspace(0, -1, shape[1])
    even = orthogonalise(matrix)
    assert ((torch.linalg.svdvals(even) - 1).abs() < 0.35).all()
    assert (torch.linalg.eigvals(even @ matrix.T).real > -1e-4).all()


def test_another_runs_checkpoint_is_refused(tmp_path):
    trained(tmp_path)
    with pytest.raises(InputError, match="other settings"):
        trained(tmp_path, schedule=SCHEDULE.model_copy(update={"seed": 1}))


def test_a_time_limit_ends_the_run():
    _, curves = trained(schedule=Schedule(steps=10**6, minutes=0.002))
    assert curves[-1]["step"] < 10**4


def test_a_pickle_is_not_a_checkpoint(tmp_path):
    torch.save({"weight": torch.ones(3)}, tmp_path / "model.pt")
    with pytest.raises(InputError, match="not a safetensors"):
        read_tensors(tmp_path / "model.pt")


def test_a_newer_checkpoint_is_refused(tmp_path):
    write_tensors(tmp_path / "new", {"x": torch.ones(1)}, {"format_version": 99})
    with pytest.raises(InputError, match="Upgrade"):
        read_tensors(tmp_path / "new")


def test_two_processes_under_torchrun_match_one(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    address = ["--master-addr=127.0.0.1", f"--master-port={port}"]
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    subprocess.run([*launcher, *address, __file__, tmp_path], env=environment, check=True)
    assert not any("gloo" in (tmp_path / f"threads{rank}").read_text() for rank in (0, 1))
    tensors, _ = read_tensors(tmp_path / CHECKPOINT)
    torch.testing.assert_close(
        tensors["model.conv.weight"], trained()[0].conv.weight, atol=1e-3, rtol=0
    )


if __name__ == "__main__":
    import atexit
    from pathlib import Path

    def note_threads():
        names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
        (Path(sys.argv[1]) / f"threads{os.environ['RANK']}").write_text("".join(names))

    atexit.register(note_threads)
    trained(Path(sys.argv[1]))
