import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vessel_seg.errors import InputError
from vessel_seg.geometry import Camera, cell_centres, rescale

K = [[500, 0, 322], [0, 505, 238], [0, 0, 1]]
LENSES = {
    "plumb_bob": (-0.2, 0.05, 0.001, -0.002, 0.01),
    "rational_polynomial": (0.3, -0.05, 0.001, 0.0005, 0.01, 0.5, 0.02, 0.003),
    "equidistant": (-0.04, 0.003, 0.001, -0.0004),
}
YAML = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 322, 0, 505, 238, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.2, 0.05, 1e-3, -0.002, 0.01]}
"""
cameras = st.sampled_from([Camera(640, 480, K, d, model) for model, d in LENSES.items()])
pixels = st.tuples(st.floats(-0.5, 639.5), st.floats(-0.5, 479.5))


def info(width=640, height=480, k=K, binning=0, roi=(0, 0, 0, 0), ros1=False):
    matrices = {
        "k": np.ravel(k),
        "d": LENSES["plumb_bob"],
        "p": [450, 0, 320, 0, 0, 450, 240, 0, 0, 0, 1, 0],
    }
    return SimpleNamespace(
        width=width,
        height=height,
        distortion_model="plumb_bob",
        binning_x=binning,
        binning_y=binning,
        roi=SimpleNamespace(
            **dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True))
        ),
        **{name.upper() if ros1 else name: value for name, value in matrices.items()},
    )


@given(cameras, pixels)
def test_a_ray_projects_back_to_its_pixel(camera, pixel):
    ray = camera.rays(pixel)
    assert np.linalg.norm(ray) == pytest.approx(1)
    assert camera.project(7 * ray) == pytest.approx(pixel, abs=0.01)


@given(cameras, st.floats(-0.6, 0.6), st.floats(-0.45, 0.45))
def test_projection_equals_opencv(camera, x, y):
    project = cv2.fisheye.projectPoints if camera.model == "equidistant" else cv2.projectPoints
    point, zero = np.array([[[x, y, 1.0]]]), np.zeros(3)
    expected = project(point, zero, zero, camera.k.copy(), np.array(camera.d))[0]
    assert camera.project(point) == pytest.approx(expected, abs=0.01)


@given(cameras, pixels, st.integers(2, 2000), st.integers(2, 2000))
def test_a_resized_camera_sees_the_same_rays(camera, pixel, width, height):
    moved = rescale(pixel, camera.size, (width, height))
    assert camera.resized(width, height).rays(moved) == pytest.approx(camera.rays(pixel), abs=1e-6)


@pytest.mark.parametrize("model", LENSES)
def test_real_calibrations_invert_all_over_the_image(shared_data, model):
    camera = Camera.from_yaml(shared_data / "calibration" / f"{model}.yaml")
    grid = cell_centres(camera.size, (80, 60))
    assert camera.project(camera.rays(grid)) == pytest.approx(grid, abs=0.05)


def test_a_fisheye_sees_behind_itself_and_a_pinhole_does_not():
    behind = (math.sin(1.7), 0, math.cos(1.7))
    assert Camera.from_fov(400, 400, 4, "equidistant").project(behind) == pytest.approx(
        (369.5, 199.5)
    )
    assert np.isnan(Camera.from_fov(400, 400, 2).project(behind)).all()


def test_points_past_the_polynomials_fold_do_not_land_in_the_image():
    camera = Camera(640, 480, K, (-0.4, 0, 0, 0))
    assert np.isnan(camera.project((1.5, 0, 1))).all()
    assert np.isnan(camera.rays((0, 0))).all()


def test_every_spelling_of_a_camera_is_equal():
    spellings = [
        Camera(640, 480, K),
        Camera(640.0, np.uint32(480), np.ravel(K), None, ""),
        Camera(640, 480, (500, 505, 322, 238), np.zeros((1, 5)), "Plumb_Bob"),
    ]
    assert len(set(spellings)) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((640, 480, np.zeros(9)), "not calibrated"),
        ((640, 480, np.transpose(K)), "must be"),
        ((640, 480, (500, math.nan, 320, 240)), "finite"),
        ((640, 480, "K"), "numbers"),
        ((640, 480, (1, 2, 3)), "3x3"),
        ((0, 480, K), "whole numbers"),
        ((320, 240, K), "another size"),
        ((960, 720, K), "another size"),
        ((640, 480, K, (), "omni"), "not supported"),
        ((640, 480, K, (1,) * 5, "equidistant"), "takes 4"),
    ],
)
def test_a_wrong_camera_is_refused_by_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Camera(*arguments)


def test_a_field_of_view_in_degrees_is_refused():
    with pytest.raises(InputError, match="radians"):
        Camera.from_fov(640, 480, 90)


@pytest.mark.parametrize("ros1", [False, True])
def test_binning_and_roi_keep_each_pixels_ray(ros1):
    full = Camera.from_camera_info(info(ros1=ros1), (640, 480))
    part = Camera.from_camera_info(info(binning=2, roi=(400, 40, 200, 100), ros1=ros1), (100, 50))
    assert part.rays((10, 20)) == pytest.approx(full.rays((420.5, 80.5)))


def test_rectified_images_use_p():
    assert Camera.from_camera_info(info(), (640, 480), True) == Camera(
        640, 480, (450, 450, 320, 240)
    )


@pytest.mark.parametrize(
    ("msg", "size", "cause"),
    [
        (info(), (320, 240), "the image is 320x240"),
        (info(binning=2), (640, 480), "describes a 320x240"),
        (info(roi=(600, 0, 100, 100)), (100, 100), "ROI"),
        (info(1280, 960), (1280, 960), "does not fit"),
        (info(480, 640), (480, 640), "or turned"),
        (info(k=np.array([3.6, 0, 320, 0, 3.6, 240, 0, 0, 1])), (640, 480), "millimetres"),
        (info(0, 0, np.zeros(9)), (640, 480), "not calibrated"),
    ],
)
def test_camera_info_that_cannot_fit_says_why(msg, size, cause):
    with pytest.raises(InputError, match=cause):
        Camera.from_camera_info(msg, size)


def test_a_file_from_windows_reads_the_same(tmp_path):
    (tmp_path / "lens.yaml").write_bytes(YAML.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Camera.from_yaml(tmp_path / "lens.yaml") == Camera(640, 480, K, LENSES["plumb_bob"])


def test_another_kind_of_file_is_refused_by_name(tmp_path):
    (tmp_path / "lens.yaml").write_text("cam0: {}")
    with pytest.raises(InputError, match=r"lens\.yaml.*lacks image_width"):
        Camera.from_yaml(tmp_path / "lens.yaml")
