"""Times `vessel-seg run` on a 1080p bag and video, against each of its stages alone.

    python benchmarks/offline.py [--frames 240]

The inputs are the demo's simulated frames, enlarged, given sensor noise and repeated. Linux only.
"""

# ruff: noqa: T201

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from vessel_seg import Segmenter
from vessel_seg.cli.demo import BAG
from vessel_seg.io import decode_image
from vessel_seg.io.bag import Bag, typestore
from vessel_seg.io.frames import open_frames
from vessel_seg.io.results import ResultWriter
from vessel_seg.offline import Job, Run
from vessel_seg.offline.movie import Movie
from vessel_seg.settings import load_settings

SIZE = (1920, 1080)
CONFIG = BAG / "settings.yaml"
HELD = 120
"""Decoded frames kept in memory to time the later stages."""


def enlarged_demo() -> list[tuple[str, int, Any]]:
    """The demo's messages, with 1080p JPEG images."""
    bag, noise = Bag(BAG), np.random.default_rng(0).integers(0, 8, (*SIZE[::-1], 1), np.uint8)
    messages = list(bag.messages(bag.topics))
    for index, (_, _, msg) in enumerate(messages):
        if hasattr(msg, "format"):
            grain = np.roll(noise, 7 * index, (0, 1)).repeat(3, 2)
            large = cv2.add(cv2.resize(decode_image(msg), SIZE), grain)
            msg.data = cv2.imencode(".jpg", large, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].ravel()
        elif hasattr(msg, "k"):
            msg.k = msg.k * np.repeat([SIZE[0] / msg.width, SIZE[1] / msg.height, 1], 3)
            msg.width, msg.height = SIZE
    return messages


def write_bag(path: Path, messages: list[tuple[str, int, Any]], frames: int) -> Path:
    """Repeat the messages until `frames` images are written."""
    store, lap_ns, laps = typestore(), messages[-1][1] - messages[0][1] + 10**8, 0
    with Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        kinds = {topic: msg.__msgtype__ for topic, _, msg in messages}
        links = {t: writer.add_connection(t, kind, typestore=store) for t, kind in kinds.items()}
        raw = [(t, log_ns, store.serialize_cdr(msg, kinds[t])) for t, log_ns, msg in messages]
        while True:
            for topic, log_ns, data in raw:
                frames -= kinds[topic].endswith("Image")
                if frames < 0:
                    return path
                writer.write(links[topic], log_ns + laps * lap_ns, data)
            laps += 1


def write_video(path: Path, bag: Path, frames: int) -> Path:
    """H.264 at 12 Mbit/s, as a camera records it; the bag's first lap is repeated."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 30, options={"preset": "veryfast", "bf": "0"})
        codec = stream.codec_context
        codec.width, codec.height, codec.bit_rate = *SIZE, 12_000_000
        lap = []
        for frame in islice(open_frames(bag), HELD):
            lap += stream.encode(av.VideoFrame.from_ndarray(frame.image, "bgr24"))
        for index, original in zip(range(frames), cycle(lap + stream.encode(None))):
            packet = av.Packet(bytes(original))
            packet.stream, packet.time_base = stream, original.time_base
            packet.pts = packet.dts = index
            packet.is_keyframe = original.is_keyframe
            container.mux(packet)
    return path


def milliseconds(work: Callable[[], Iterable[object]]) -> tuple[float, float]:
    """Wall and CPU time for each item that `work` gives."""
    wall, cpu = time.perf_counter(), time.process_time()
    count = sum(1 for _ in work())
    return (time.perf_counter() - wall) * 1e3 / count, (time.process_time() - cpu) * 1e3 / count


def time_run(job: Job) -> tuple[float, float]:
    """Wall and CPU time a frame, from the first result until all is written."""
    marks: list[tuple[float, float]] = []

    def mark() -> None:
        marks.append((time.perf_counter(), time.process_time()))

    frames = Run(job).execute(mark).frames
    mark()
    wall, cpu = np.subtract(marks[-1], marks[0]) * 1e3 / (frames - 1)
    return wall, cpu


def compare_stages(source: Path, scratch: Path) -> None:
    """Print each stage alone, and the whole run."""
    settings = load_settings(CONFIG)
    segmenter = Segmenter.from_settings(settings)
    job = Job(source, scratch / "alone", settings)
    job.output.mkdir(parents=True)
    frames = [replace(f, source=f.image) for f in islice(open_frames(source, settings), HELD)]
    pairs = [(frame, segmenter.process(frame)) for frame in frames]
    writers = ResultWriter(job.output), Movie(job)
    stages = {
        "decoding": milliseconds(lambda: (f.image for f in open_frames(source, settings))),
        "inference": milliseconds(lambda: map(segmenter.process, frames)),
        "writing": milliseconds(lambda: ([w.write(*pair) for w in writers] for pair in pairs)),
    }
    for writer in writers:
        writer.close()
    slowest = max(wall for wall, _ in stages.values())
    stages["run"] = time_run(replace(job, output=scratch / "whole"))
    for name, (wall, cpu) in stages.items():
        print(f"  {name:10} {wall:6.1f} ms a frame ({cpu:.1f} ms of CPU)")
    print(f"  run / slowest stage: {stages['run'][0] / slowest:.2f}")


def time_command(source: Path, output: Path) -> str:
    """The command's time to its first mask, its whole time, and its peak memory."""
    command = [sys.executable, "-m", "vessel_seg.cli", "run", str(source), "-o", str(output)]
    start, first, peak = time.perf_counter(), 0.0, 0
    with subprocess.Popen([*command, "--config", CONFIG], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            if not first and (output / "masks" / "00000000.png").exists():
                first = time.perf_counter() - start
            # ru_maxrss would report this large parent's memory, which a child inherits.
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
            time.sleep(0.1 if first else 0.01)
    if process.returncode:
        sys.exit(f"vessel-seg run failed on {source}.")
    return f"first mask {first:.2f} s, all {time.perf_counter() - start:.1f} s, {peak >> 10} MB"


def main() -> None:
    """Make the inputs, and print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=240, help="in the short inputs")
    counts = (short := parser.parse_args().frames), 10 * short
    with tempfile.TemporaryDirectory() as name:
        folder, messages = Path(name), enlarged_demo()
        bags = [write_bag(folder / f"bag{n}", messages, n) for n in counts]
        videos = [write_video(folder / f"video{n}.mp4", bags[0], n) for n in counts]
        os.sync()
        for kind, sources in (("JPEG bag", bags), ("H.264 video", videos)):
            print(f"1080p {kind}")
            compare_stages(sources[0], folder / kind)
            for count, source in zip(counts, sources, strict=True):
                print(f"  {count} frames: {time_command(source, folder / kind / str(count))}")


if __name__ == "__main__":
    main()
