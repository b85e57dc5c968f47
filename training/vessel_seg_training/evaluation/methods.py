"""What is scored: a model in the shared `Segmenter`, or a folder of another method's masks."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol

from vessel_seg import Segmenter, inference
from vessel_seg.classes import VESSEL
from vessel_seg.errors import InputError
from vessel_seg.geometry import Pose, rpy_matrix
from vessel_seg.settings import Settings
from vessel_seg.sync import PosedFrame
from vessel_seg_training.datasets import Record, read_mask, to_class_ids, to_class_sets
from vessel_seg_training.datasets.files import pictures_by_name
from vessel_seg_training.datasets.folders import pair_masks
from vessel_seg_training.datasets.kinds import infer_kind
from vessel_seg_training.datasets.records import Box, Bytes
from vessel_seg_training.evaluation.sources import Sample, Source
from vessel_seg_training.loading import open_any_engine
from vessel_seg_training.scores.regions import MIN_BLOB_AREA, blobs

SHIPPED = "shipped"
WRONG_PITCH = math.radians(5)
WRONG_DELAY_NS = 100_000_000


@dataclass(frozen=True)
class Conditions:
    """What a model is allowed to use."""

    memory: bool = True
    pose: Literal["true", "none", "wrong"] = "true"

    def __str__(self) -> str:
        pose = {"true": "", "none": "no pose", "wrong": "wrong pose"}[self.pose]
        return ", ".join(filter(None, ("" if self.memory else "no memory", pose)))


ABLATION = (
    Conditions(memory=False, pose="none"),
    Conditions(pose="none"),
    Conditions(),
    Conditions(pose="wrong"),
)


@dataclass(frozen=True)
class Prediction:
    """A method's answer for one frame."""

    mask: Bytes
    vessels: Sequence[Box] | None = None
    """In the mask's pixels; None for a method that tells no vessels."""
    confidence: Bytes | None = None


class Method(Protocol):
    """Anything that gives masks."""

    name: str

    def start(self, source: Source) -> None:
        """Prepare for a source's first frame."""

    def predict(self, sample: Sample) -> Prediction | None:
        """The answer for the next frame, if there is one."""


class ModelMethod:
    """A model, run as the node runs it. It remembers nothing from one clip to the next."""

    def __init__(
        self,
        name: str,
        engine: inference.Engine,
        settings: Settings | None = None,
        conditions: Conditions | None = None,
    ) -> None:
        self.name, self._engine = name, engine
        self._settings, self._conditions = settings or Settings(), conditions or Conditions()
        self._segmenter = Segmenter.from_settings(self._settings, engine=engine)
        self._poses: deque[tuple[int, Pose]] = deque(maxlen=64)
        self._pitch_error = WRONG_PITCH

    def start(self, source: Source) -> None:
        self._pitch_error = WRONG_PITCH

    def predict(self, sample: Sample) -> Prediction:
        if sample.starts_clip:
            settings = _at_height(self._settings, sample.record)
            self._segmenter = Segmenter.from_settings(settings, engine=self._engine)
            self._poses.clear()
            self._pitch_error *= -1
        elif not self._conditions.memory:
            self._segmenter.reset()
        result = self._segmenter.process(self._as_given(sample.frame))
        judged = sample.record and sample.record.labelled
        boxes = [vessel.box for vessel in result.vessels]
        return Prediction(result.mask, boxes, result.confidence if judged else None)

    def _as_given(self, frame: PosedFrame) -> PosedFrame:
        if frame.pose is None or self._conditions.pose == "true":
            return frame
        if self._conditions.pose == "none":
            return replace(frame, source=frame.image, pose=None)
        self._poses.appendleft((frame.stamp_ns, frame.pose))
        late = _pose_at(self._poses, frame.stamp_ns - WRONG_DELAY_NS)
        # A turn about the optical frame's x axis is a pitch of the mount.
        tilted = late.matrix @ rpy_matrix(self._pitch_error, 0, 0)
        return replace(frame, source=frame.image, pose=Pose(tilted, late.position))


def _pose_at(newest_first: Sequence[tuple[int, Pose]], stamp_ns: int) -> Pose:
    later_ns, later = newest_first[0]
    for earlier_ns, earlier in newest_first:
        if earlier_ns <= stamp_ns:
            return earlier.interpolate(later, (stamp_ns - earlier_ns) / (later_ns - earlier_ns))
        later_ns, later = earlier_ns, earlier
    return later


def _at_height(settings: Settings, record: Record | None) -> Settings:
    """The settings, with the height that a data set states."""
    if record is None or record.height is None or record.height <= 0:
        return settings
    if record.pose is None or record.pose.position is None:
        return settings.replace(camera_height=record.height, water_level=None)
    level = float(record.pose.position[2]) - record.height
    return settings.replace(camera_height=None, water_level=level)


class FolderMethod:
    """Masks that another method saved under the pictures' names, or one a frame for footage."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self._folder = folder / "masks" if (folder / "masks").is_dir() else folder
        self._masks = pictures_by_name(self._folder)
        if not self._masks:
            raise InputError(f"{folder} is no folder of masks.")
        self._kind = infer_kind(list(self._masks.values()))
        self._in_order = list(self._masks.values())
        self._paired: dict[str, Path] = {}

    def start(self, source: Source) -> None:
        if source.dataset is None:
            if source.total is not None and len(self._masks) > source.total:
                raise InputError(f"{self._folder} has more masks than {source.name} has frames.")
            return
        names = [record.name for record in source.dataset]
        self._paired = pair_masks(names, self._masks)
        by_stem = {name.rpartition("/")[2]: name for name in names}
        if not self._paired and len(by_stem) == len(names):
            paired = pair_masks(list(by_stem), self._masks)
            self._paired = {by_stem[stem]: path for stem, path in paired.items()}
        judged = [r.name for r in source.dataset if r.labelled or r.box] or names
        if missing := [name for name in judged if name not in self._paired]:
            raise InputError(
                f"{self._folder} has no mask for '{missing[0]}': it lacks {len(missing)} of the "
                f"{len(judged)} in {source.name}. Name each mask as its picture."
            )

    def predict(self, sample: Sample) -> Prediction | None:
        if sample.record is None and sample.index >= len(self._in_order):
            raise InputError(
                f"{self._folder} has only {len(self._in_order)} masks for more frames."
            )
        path = self._paired.get(sample.name) if sample.record else self._in_order[sample.index]
        if path is None:
            return None
        mask = to_class_ids(to_class_sets(read_mask(path), self._kind, f"The mask {path}"))
        if self._kind != "classes":
            return Prediction(mask)
        stats = blobs(mask == VESSEL)[1].tolist()
        return Prediction(mask, [(x, y, w, h) for x, y, w, h, n in stats if n >= MIN_BLOB_AREA])


def open_methods(
    settings: Settings,
    models: Sequence[str],
    folders: Sequence[Path] = (),
    conditions: Sequence[Conditions] = (Conditions(),),
) -> list[Method]:
    """Each model under each of the conditions, then each folder; else the settings' own model."""
    if not models and not folders:
        models = [str(settings.model or SHIPPED)]
    given = [*models, *map(str, folders)]
    if len(set(given)) < len(given):
        raise InputError("A model or a folder of masks is given twice.")
    short = [Path(text).name or text for text in given]
    names = short if len(set(short)) == len(short) else given
    methods: list[Method] = []
    for name, model in zip(names, models, strict=False):
        own = settings.replace(model=None if model == SHIPPED else model)
        engine = open_any_engine(own)
        methods += [
            ModelMethod(f"{name} ({each})" if str(each) else name, engine, own, each)
            for each in conditions
        ]
    return [*methods, *map(FolderMethod, names[len(models) :], folders)]
