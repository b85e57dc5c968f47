"""Finds a bag's camera, and the sensors that go with it."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice, takewhile

from vessel_seg.errors import InputError
from vessel_seg.io.bag import Bag
from vessel_seg.io.encodings import is_depth

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
TF_TYPE = "tf2_msgs/msg/TFMessage"
SENSOR_TYPES = {
    "camera_info": "sensor_msgs/msg/CameraInfo",
    "imu": "sensor_msgs/msg/Imu",
    "odom": "nav_msgs/msg/Odometry",
    "fix": "sensor_msgs/msg/NavSatFix",
}
_USUAL_ENDINGS = {
    "camera_info": (),
    "imu": ("/imu/data", "/imu"),
    "odom": ("/odometry/filtered", "/local_position/odom", "/odom"),
    "fix": ("/global_position/global", "/gps/fix", "/fix"),
}
"""The fused output of the usual drivers, best first."""
_OWN_OUTPUT = re.compile(r"(^|/)segmenter/(\w+/)?(mask|confidence|overlay)(/compressed)?$")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Topics:
    """The topics that a run reads."""

    image: str
    camera_info: str | None = None
    imu: str | None = None
    odom: str | None = None
    fix: str | None = None
    tf: tuple[str, ...] = ()
    tf_static: tuple[str, ...] = ()

    def roles(self) -> dict[str, str]:
        """The input that each topic feeds."""
        single = {getattr(self, role): role for role in ("image", *SENSOR_TYPES)}
        single.pop(None, None)
        return single | dict.fromkeys(self.tf, "tf") | dict.fromkeys(self.tf_static, "tf_static")


def choose_topics(
    bag: Bag, image_topic: str | None = None, given: Mapping[str, str | None] | None = None
) -> Topics:
    """Choose the topics that are not `given` by role. The name `none` leaves a sensor out."""
    image = _named(bag, image_topic, IMAGE_TYPES) if image_topic else _only_camera(bag)
    sensors: dict[str, str | None] = {}
    for role, kind in SENSOR_TYPES.items():
        name = (given or {}).get(role)
        if name:
            sensors[role] = None if name.lower() == "none" else _named(bag, name, (kind,))
        else:
            sensors[role] = _sensor(bag, role, image)
    transforms = _candidates(bag, (TF_TYPE,))
    return Topics(
        image,
        **sensors,
        tf=tuple(name for name in transforms if name.split("/")[-1] == "tf"),
        tf_static=tuple(name for name in transforms if name.split("/")[-1] == "tf_static"),
    )


def _candidates(bag: Bag, types: tuple[str, ...]) -> list[str]:
    topics = bag.topics.values()
    return sorted(t.name for t in topics if t.type in types and t.count and bag.can_read(t))


def _named(bag: Bag, wanted: str, types: tuple[str, ...]) -> str:
    names = _candidates(bag, types)
    for spelling in (wanted.strip("/"), f"{wanted.strip('/')}/compressed"):
        for name in names:
            if name.strip("/") == spelling:
                return name
    kind = types[0].split("/")[-1]
    others = f"It has them on: {', '.join(names)}." if names else _contents(bag)
    raise InputError(f"{bag.path} has no {kind} messages on {wanted}. {others}")


def _only_camera(bag: Bag) -> str:
    names = _candidates(bag, IMAGE_TYPES)
    if not names:
        raise InputError(f"{bag.path} has no camera images. {_contents(bag)}")
    names = [name for name in names if not _is_twin(name, names)]
    names = [name for name in names if not _OWN_OUTPUT.search(name)] or names
    if len(names) > 1:
        names = [name for name in names if not _is_depth(bag, name)] or names
    if len(names) > 1:
        raise InputError(
            f"{bag.path} has several image topics: {', '.join(names)}. "
            "Choose one with --image-topic."
        )
    return names[0]


def _is_twin(name: str, names: list[str]) -> bool:
    """Whether image_transport made this topic of a camera that is there in a better form."""
    base, _, transport = name.rpartition("/")
    better = {"compressed": {base}, "zstd": {base, f"{base}/compressed"}}
    return not better.get(transport, set()).isdisjoint(names)


def _is_depth(bag: Bag, name: str) -> bool:
    return any(is_depth(msg, name) for _, _, msg in islice(bag.messages([name]), 1))


def _sensor(bag: Bag, role: str, image: str) -> str | None:
    names = _candidates(bag, (SENSOR_TYPES[role],))
    if role == "camera_info":
        names = _beside(names, image, _candidates(bag, IMAGE_TYPES))
    for ending in _USUAL_ENDINGS[role]:
        if len(names) > 1 and (usual := [name for name in names if f"/{name}".endswith(ending)]):
            names = usual
    if len(names) > 1:
        logger.warning(
            "%s has several %s topics (%s), so none is used. Choose one with --%s-topic.",
            *(bag.path, role, ", ".join(names), role.replace("_", "-")),
        )
    return names[0] if len(names) == 1 else None


def _beside(infos: list[str], image: str, images: list[str]) -> list[str]:
    """The CameraInfo topics nearest to `image`, leaving out those of other cameras."""

    def shared(a: str, b: str) -> int:
        same = map(str.__eq__, a.strip("/").split("/"), b.strip("/").split("/"))
        return sum(takewhile(bool, same))

    own = [i for i in infos if shared(i, image) == max(shared(i, other) for other in images)]
    return [info for info in own if shared(info, image) == max(shared(i, image) for i in own)]


def _contents(bag: Bag) -> str:
    topics = [f"{t.name} ({t.type or 'no type'})" for t in bag.topics.values() if t.count]
    if not topics:
        return "It holds no messages."
    more = f" and {len(topics) - 8} more" if len(topics) > 8 else ""
    return f"It holds {', '.join(topics[:8])}{more}."
