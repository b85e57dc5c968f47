"""`vessel-seg play`, as a process."""

import cv2
import numpy as np
import pytest
import voyage
from ros.painted import Voyage
from ros.peer import COMMAND, PATIENCE_S, pixels, stamps, values
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, Imu

from vessel_seg.errors import InputError
from vessel_seg.io.video import VideoWriter
from vessel_seg.ros.recordings import open_source


def test_a_ros_1_bag_feeds_a_node_without_remapping_and_loops_with_the_clock(peer, tmp_path):
    bag = voyage.write_ros1_bag(tmp_path / "trip.bag", voyage.trip(0.5))
    clock, imu = peer.listen("/clock", Clock), peer.listen("/imu/data", Imu)
    peer.start(use_sim_time=True, mount_rpy=list(voyage.MOUNT_RPY))
    player = peer.spawn(*COMMAND, "play", bag, "--loop", "--wait", PATIENCE_S)
    peer.until(lambda: len(set(stamps(peer.masks))) < len(peer.masks))
    peer.until(lambda: imu and values(peer.status["masks"])["pose_used"] == "True")
    assert int(values(peer.status["odom"])["received"]) > 0
    times = np.array([tick.clock.sec * 10**9 + tick.clock.nanosec for tick in clock]) - voyage.T0
    assert 0 <= times.min() < times.max() <= 0.6e9
    assert player.stop() == 0
    assert "Traceback" not in player.log


def test_a_folder_is_played_once_in_numeric_order(peer, tmp_path):
    pictures = {number: Voyage().picture(number) for number in (1, 2, 10)}
    for number, picture in pictures.items():
        cv2.imwrite(str(tmp_path / f"{number}.png"), picture)
    (tmp_path / "3.png").write_text("not a picture")
    heard = peer.listen("/bow/image", Image)
    player = peer.spawn(*COMMAND, "play", tmp_path, "-r", "image:=/bow/image", "--wait", PATIENCE_S)
    peer.until(lambda: len(heard) == 3)
    assert all(map(np.array_equal, map(pixels, heard), pictures.values()))
    assert np.diff(stamps(heard)).tolist() == [10**8, 2 * 10**8]
    assert player.wait(PATIENCE_S) == 0
    assert "3.png" in player.log


def test_a_video_keeps_its_own_times(tmp_path):
    with VideoWriter(tmp_path / "clip.mp4") as video:
        for n in range(3):
            video.write(Voyage().picture(n), n * 40_000_000)
    records = list(open_source(tmp_path / "clip.mp4", None, 10))
    assert np.diff(stamps(image for _, _, image in records)).tolist() == [40_000_000] * 2


def test_a_leap_of_the_recording_s_clock_is_not_waited_out(ros):
    from vessel_seg.ros.player import Player

    class Leaping(list):
        types, aliases = {"imu": Imu}, {}

    player = Player(Leaping([("imu", 0, Imu()), ("imu", voyage.T0, Imu())]), rate=1)
    assert player.play_once() == 2
    player.destroy_node()


def test_a_missing_input_or_camera_is_named(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        open_source(tmp_path / "nothing", None, 10)
    with pytest.raises(InputError, match="/camera/image_raw"):
        open_source(voyage.write_bag(tmp_path / "bag", voyage.trip(0.2)), "/stern", 10)


def test_every_bag_of_others_plays_or_names_the_cause(shared_data, ros):
    from vessel_seg.ros.player import Player

    refused = {}
    for path in sorted((shared_data / "bags").iterdir()):
        try:
            player = Player(open_source(path, None, 10), rate=1e5)
        except InputError as error:
            refused[path.name] = str(error)
            continue
        assert player.play_once() > 0, path
        player.destroy_node()
    assert "empty" in refused
    assert all("no messages that can be played" in cause for cause in refused.values()), refused
