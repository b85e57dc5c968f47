import pytest
import voyage
from voyage import write_bag

from vessel_seg.errors import InputError
from vessel_seg.io.bag import Bag
from vessel_seg.io.topics import choose_topics

IMAGE, INFO, IMU = voyage.image(0), voyage.camera_info(0), voyage.imu(0)
DEPTH = voyage.raw_image(bytes(8), 2, 2, "16UC1")


def bag_of(tmp_path, topics):
    return Bag(write_bag(tmp_path / "b", [(0, name, msg) for name, msg in topics.items()]))


def test_the_one_real_camera_is_found_among_its_twins(tmp_path):
    topics = {
        "/cam/color/image": IMAGE,
        "/cam/color/image/compressed": voyage.compressed(voyage.picture()),
        "/cam/color/image/zstd": voyage.compressed(b"packed", "zstd"),
        "/cam/color/camera_info": INFO,
        "/boat/segmenter/mask": IMAGE,
        "/boat/segmenter/overlay/compressed": voyage.compressed(voyage.picture()),
        "/cam/depth/image": DEPTH,
        "/cam/depth/camera_info": INFO,
        "/mavros/imu/data_raw": IMU,
        "/mavros/imu/data": IMU,
        "/boat/tf_static": voyage.mounts(),
    }
    assert choose_topics(bag_of(tmp_path, topics)).roles() == {
        "/cam/color/image": "image",
        "/cam/color/camera_info": "camera_info",
        "/mavros/imu/data": "imu",
        "/boat/tf_static": "tf_static",
    }


def test_two_cameras_need_a_choice_and_never_share_a_calibration(tmp_path):
    bag = bag_of(tmp_path, {"/left/image": IMAGE, "/right/image": IMAGE, "/left/camera_info": INFO})
    with pytest.raises(InputError, match=r"/left/image, /right/image.*--image-topic"):
        choose_topics(bag)
    with pytest.raises(InputError, match=r"on /front\. It has them on: /left/image"):
        choose_topics(bag, "/front")
    assert choose_topics(bag, "left/image").camera_info == "/left/camera_info"
    assert choose_topics(bag, "/right/image").camera_info is None


def test_one_of_two_imus_is_not_guessed(tmp_path, caplog):
    bag = bag_of(tmp_path, {"/image": IMAGE, "/a/imu": IMU, "/b/imu": IMU})
    assert choose_topics(bag).imu is None
    assert "--imu-topic" in caplog.text
    assert choose_topics(bag, given={"imu": "/b/imu"}).imu == "/b/imu"
    assert choose_topics(bag, given={"imu": "none"}).imu is None
