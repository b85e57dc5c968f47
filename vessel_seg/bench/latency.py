"""Times whole calls and their stages, taking turns with other networks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

from vessel_seg.bench.clip import Clip
from vessel_seg.bench.peer import load_peer
from vessel_seg.bench.report import Report, Timing
from vessel_seg.errors import InputError
from vessel_seg.inference import Engine, open_engine
from vessel_seg.result import Result
from vessel_seg.segmenter import Segmenter
from vessel_seg.settings import Settings
from vessel_seg.stopwatch import Stopwatch

CALLS_PER_TURN = 10


def time_calls(
    settings: Settings,
    clip: Clip,
    peers: Sequence[Path] = (),
    rounds: int = 20,
    on_round: Callable[[], object] = lambda: None,
) -> Report:
    """Each round gives everyone a turn, so that a change in the machine's speed hits all alike.

    One more round comes first, to warm up, and is not counted.
    """
    engine = open_engine(settings)
    own = {"images only": _caller(settings, engine, clip, with_pose=False)}
    if clip.has_pose:
        own["with pose"] = _caller(settings, engine, clip, with_pose=True)
    others = {str(path): load_peer(path, engine) for path in peers}
    seconds: dict[str, list[float]] = defaultdict(list)
    laps: dict[str, list[dict[str, float]]] = defaultdict(list)
    for _ in range(rounds + 1):
        for name, call in (own | others).items():
            for _ in range(CALLS_PER_TURN):
                start = perf_counter()
                result = call()
                seconds[name].append(perf_counter() - start)
                if isinstance(result, Result):
                    laps[name].append(check_saw(result).timings)
        on_round()
    timings = {n: Timing.of(seconds[n][CALLS_PER_TURN:], laps[n][CALLS_PER_TURN:]) for n in seconds}
    return Report(
        engine.description,
        clip.size,
        {name: timings[name] for name in own},
        {name: timings[name] for name in others},
    )


def check_saw(result: Result) -> Result:
    """A blind frame skips the network, and would flatter the figures."""
    if result.blind:
        raise InputError(f"This input cannot be timed. {result.blind}")
    return result


def _caller(
    settings: Settings, engine: Engine, clip: Clip, with_pose: bool
) -> Callable[[], object]:
    segmenter, frames = Segmenter.from_settings(settings, engine=engine), clip.play(with_pose)

    def call() -> Result:
        result, watch = segmenter.process(next(frames)), Stopwatch()
        _ = result.shorelines
        watch.lap("shorelines")
        result.timings.update(watch.laps)
        return result

    return call
