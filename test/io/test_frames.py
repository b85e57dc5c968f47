import pytest
import voyage
from replay import assert_true_poses, fingerprint, replay
from voyage import seconds, series, trip, write_bag

from vessel_seg.errors import InputError
from vessel_seg.io import write_image
from vessel_seg.io.frames import Selection, open_frames


@pytest.mark.parametrize("write", [write_bag, voyage.write_ros1_bag])
def test_a_bag_gives_the_frames_that_the_node_gets(tmp_path, write):
    frames = open_frames(write(tmp_path / "b", trip()))
    assert frames.total == 15
    assert list(map(fingerprint, frames)) == list(map(fingerprint, replay(trip())[0]))


def test_a_run_from_five_seconds_finds_the_mount_that_was_sent_at_zero(tmp_path):
    bag = write_bag(tmp_path / "b", trip(6))
    frames = list(open_frames(bag, selection=Selection(start=5, duration=0.5)))
    assert (seconds(frames[0]), len(frames)) == (5, 8)
    assert_true_poses(frames)


def test_a_mount_that_was_logged_before_the_clock_was_set_shifts_no_selection(tmp_path):
    early = [(-1.6e9 if role == "tf_static" else t, role, msg) for t, role, msg in trip(3)]
    frames = list(open_frames(write_bag(tmp_path / "b", early), None, None, Selection({}, 2, 0.5)))
    assert seconds(frames[0]) == pytest.approx(2, abs=0.2)
    assert len(frames) in (7, 8)
    assert_true_poses(frames)


def test_header_stamps_years_from_the_log_times_change_nothing(tmp_path):
    bag = write_bag(tmp_path / "b", [(t + 1e8, role, msg) for t, role, msg in trip()])
    assert_true_poses(list(open_frames(bag)))


def test_an_imu_that_is_logged_and_stamped_37_seconds_late_is_reported(tmp_path):
    late = series("imu", voyage.imu, 50, 38, 37)
    frames = open_frames(write_bag(tmp_path / "b", trip(imu=late, odom=[])))
    assert [frame.pose for frame in frames] == [None] * 15
    assert frames.faults == ["imu: its stamps start +37.0 s from the camera's."]


def test_a_depth_topic_is_refused_by_name(tmp_path):
    depth = series("/depth", lambda t: voyage.raw_image(bytes(8), 2, 2, "16UC1", t=t), 5)
    with pytest.raises(InputError, match="/depth: The encoding 16UC1 is a depth image"):
        list(open_frames(write_bag(tmp_path / "b", trip(more=depth)), image_topic="/depth"))


def test_a_folder_is_stamped_at_the_given_rate(tmp_path):
    for name in ("10.png", "9.png"):
        write_image(tmp_path / name, voyage.picture())
    frames = open_frames(tmp_path, selection=Selection(fps=4))
    assert [(f.name, f.stamp_ns) for f in frames] == [("9.png", 0), ("10.png", 250_000_000)]


def test_a_phones_other_pictures_are_named_and_not_passed_over(tmp_path):
    write_image(tmp_path / "1.jpg", voyage.picture())
    (tmp_path / "1.jpg").rename(tmp_path / "1.jfif")
    (tmp_path / "2.HEIC").touch()
    first, second = open_frames(str(tmp_path))
    assert first.image.shape == (48, 64, 3)
    with pytest.raises(InputError, match=r"2\.HEIC.*Convert it to JPEG"):
        _ = second.image


def test_what_is_no_input_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("A fine day at sea.\n" * 99)
    for path, words in [
        (tmp_path / "absent", "does not exist"),
        (tmp_path, "holds no pictures"),
        (tmp_path / "notes.txt", "not a picture, a bag or a video"),
    ]:
        with pytest.raises(InputError, match=words):
            open_frames(path)


@pytest.mark.parametrize("values", [{"start": -1}, {"duration": 0}, {"fps": float("nan")}])
def test_a_selection_is_checked(values):
    with pytest.raises(InputError, match="must be"):
        Selection(**values)
