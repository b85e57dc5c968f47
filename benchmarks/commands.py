"""Times each command, and the training data loader: `python benchmarks/commands.py DATA`.

DATA holds `usvinland`, `video/river`, `video/open_sea.mp4` and `bags/camera_imu_ros1.bag`. The
figures are CPU seconds, start-up included, so that a busy machine changes them little. Linux only.
"""

# ruff: noqa: T201

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from vessel_seg.cli.demo import BAG

BATCH = 8
BATCHES = 5


def commands(data: Path, folder: Path) -> dict[str, list[object]]:
    """Each case's arguments. All but the first two take `-o`."""
    river, scores = data / "video" / "river", [folder / "a.csv", folder / "b.csv"]
    for shift, path in enumerate(scores):
        rows = (f"{n // 10},{n % 10},{0.5 + (n + shift) % 7 / 100}\n" for n in range(100))
        path.write_text("run,fold,score\n" + "".join(rows))
    weights = Path(__file__).parents[1] / "training/vessel_seg_training/shipped/weights"
    return {
        "--help": ["--help"],
        "compare, 100 folds": ["compare", *scores],
        "demo": ["demo"],
        "run, one picture": ["run", min(river.iterdir())],
        "run, river": ["run", river],
        "run, open sea": ["run", data / "video" / "open_sea.mp4"],
        "run, a ROS 1 bag": ["run", data / "bags" / "camera_imu_ros1.bag"],
        "calibrate, demo": ["calibrate", BAG, "--config", BAG / "settings.yaml"],
        "simulate, 20 frames": ["simulate", "--frames", 20],
        "label, river, without SAM 2": ["label", river, "--sam", "none"],
        "evaluate, usvinland val": ["evaluate", data / "usvinland", "--split", "val"],
        "export": ["export", weights / "boat.safetensors"],
    }


def time_command(arguments: list[object]) -> str:
    """Its CPU seconds and peak memory."""
    command = [sys.executable, "-m", "vessel_seg.cli", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss >> 10} MB"


def time_loader(data: Path) -> str:
    """Reading pictures into memory, which is done once, and augmenting them."""
    import torch

    from vessel_seg_training.augmentation import Augmentation
    from vessel_seg_training.datasets import open_dataset
    from vessel_seg_training.shipped.bank import Bank, load_pictures
    from vessel_seg_training.shipped.frame_stage import frame_batches

    records, start = open_dataset(data / "usvinland").split("val").records, time.process_time()
    bank = Bank.of([(load_pictures(records), 1.0)], torch.device("cpu"))
    batches, loaded = frame_batches(bank, BATCH, (384, 256), Augmentation()), time.process_time()
    for step in range(BATCHES):
        batches(step, torch.Generator().manual_seed(step))
    reading, augmenting = (loaded - start) / len(records), (time.process_time() - loaded) / BATCHES
    return f"{1e3 * reading:.1f} ms to read a picture, {1e3 * augmenting / BATCH:.1f} to augment it"


def main() -> None:
    """Print a line for each."""
    data = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as name:
        for index, (case, arguments) in enumerate(commands(data, Path(name)).items()):
            output = ["-o", Path(name, str(index))] if index > 1 else []
            print(f"{case}: {time_command([*arguments, *output])}", flush=True)
    # Last, since a child's peak memory starts at its parent's.
    print(f"training data: {time_loader(data)}")


if __name__ == "__main__":
    main()
