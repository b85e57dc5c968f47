import array
import contextlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from voyage import compressed, picture, raw_image

from vessel_seg.errors import InputError
from vessel_seg.io.encodings import decode_image, image_size

BAYERS = [f"bayer_{pattern}" for pattern in ("rggb", "bggr", "gbrg", "grbg")]
DEEP = [f"{name}{bits}" for name in ("rgb", "bgr", "rgba", "bgra", *BAYERS) for bits in (8, 16)]
COLOUR = [*DEEP, "yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21", "nv24", "8UC3", "8UC4"]


def to_rows(bgr, encoding):
    """The message's rows, written from the formats' definitions rather than by OpenCV."""
    b, g, r = np.moveaxis(bgr.astype(float), -1, 0)
    planes = {"b": b, "g": g, "r": r, "a": np.full_like(b, 255)}
    y = 16 + 0.257 * r + 0.504 * g + 0.098 * b
    u, v = 128 - 0.148 * r - 0.291 * g + 0.439 * b, 128 + 0.439 * r - 0.368 * g - 0.071 * b
    name = {"8UC3": "bgr8", "8UC4": "bgra8"}.get(encoding, encoding)
    if name in ("yuv422", "uyvy"):
        values = np.dstack([u[:, ::2], y[:, ::2], v[:, ::2], y[:, 1::2]])
    elif name in ("yuv422_yuy2", "yuyv"):
        values = np.dstack([y[:, ::2], u[:, ::2], y[:, 1::2], v[:, ::2]])
    elif name.startswith("nv"):
        step = 1 if name == "nv24" else 2
        chroma = np.dstack([v, u] if name == "nv21" else [u, v])[::step, ::step]
        values = np.vstack([y, chroma.reshape(-1, y.shape[1])])
    elif name.startswith("bayer"):
        values = np.zeros_like(b)
        for index, letter in enumerate(name[6:10]):
            cell = np.s_[index // 2 :: 2, index % 2 :: 2]
            values[cell] = planes[letter][cell]
    else:
        values = np.dstack([planes[letter] for letter in name.rstrip("168")])
    values = values.round().reshape(len(values), -1)
    return (values * 257).astype("<u2") if name in DEEP[1::2] else values.astype(np.uint8)


def message(bgr, encoding, padding=0, big=False):
    rows = to_rows(bgr, encoding)
    rows = (rows.byteswap() if big else rows).view(np.uint8)
    if encoding == "nv24":
        luma, chroma = rows[: len(bgr)], rows[len(bgr) :].reshape(len(bgr), -1)
        chroma = np.pad(chroma, ((0, 0), (0, 2 * padding))).reshape(2 * len(bgr), -1)
        rows = np.vstack([np.pad(luma, ((0, 0), (0, padding))), chroma])
    else:
        rows = np.pad(rows, ((0, 0), (0, padding)))
    return raw_image(rows, bgr.shape[1], len(bgr), encoding, rows.shape[1], big)


def red_patch():
    bgr = np.full((16, 24, 3), (200, 90, 10), np.uint8)
    bgr[4:12, 4:12] = (0, 0, 255)
    return bgr


@pytest.mark.parametrize("encoding", COLOUR)
def test_a_red_patch_is_red_in_every_encoding(encoding):
    bgr = decode_image(message(red_patch(), encoding))
    assert (bgr.shape, bgr.dtype, bgr.flags.c_contiguous) == ((16, 24, 3), np.uint8, True)
    assert bgr[8, 8].tolist() == pytest.approx([0, 0, 255], abs=3)
    assert bgr[8, 18].tolist() == pytest.approx([200, 90, 10], abs=3)


@given(
    st.sampled_from(COLOUR), st.integers(1, 9), st.integers(1, 9), st.integers(0, 7), st.booleans()
)
def test_padding_and_byte_order_change_nothing(encoding, columns, rows, padding, big):
    bgr = picture(size=(2 * columns, 2 * rows))
    padded = message(bgr, encoding, padding, big)
    assert np.array_equal(decode_image(padded), decode_image(message(bgr, encoding)))
    assert image_size(padded) == (2 * columns, 2 * rows)


@given(
    st.sampled_from([*COLOUR, "mono8", "mono16", "32FC1", ""]),
    *[st.integers(0, 6)] * 2,
    st.integers(0, 40),
    st.binary(max_size=200),
)
def test_any_message_decodes_to_its_size_or_is_refused(encoding, width, height, step, data):
    with contextlib.suppress(InputError):
        bgr = decode_image(raw_image(data, width, height, encoding, step))
        assert (bgr.shape, bgr.dtype) == ((height, width, 3), np.uint8)


@given(st.sampled_from([".jpg", ".png"]), st.integers(0, 600), st.integers(0, 255))
def test_a_damaged_picture_decodes_or_is_refused(suffix, where, value):
    data = bytearray(cv2.imencode(suffix, picture(size=(24, 16)))[1])
    data[where % len(data)] = value
    with contextlib.suppress(InputError):
        msg = compressed(bytes(data))
        assert decode_image(msg).shape == (*image_size(msg)[::-1], 3)


def test_a_vertical_line_stays_vertical_at_width_641_and_step_1924():
    bgr = np.zeros((20, 641, 3), np.uint8)
    bgr[:, 300] = 255
    msg = message(bgr, "rgb8", padding=1)
    assert msg.step == 1924
    assert np.array_equal(decode_image(msg), bgr)


@pytest.mark.parametrize("order", ["<u2", ">u2"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_mono16_equals_its_8_bit_twin(order, bits):
    grey = picture()[..., 0]
    deep = (grey.astype(np.uint16) << (bits - 8)).astype(order)
    twin = decode_image(raw_image(grey, 64, 48, "mono8"))
    assert np.array_equal(
        decode_image(raw_image(deep, 64, 48, "mono16", big=order[0] == ">")), twin
    )


@pytest.mark.parametrize("bits", [12, 16])
def test_a_dusk_picture_that_was_shifted_up_stays_as_dark(bits):
    grey = np.random.default_rng(0).integers(60, size=(48, 64), dtype=np.uint8)
    deep = grey.astype("<u2") << (bits - 8)
    assert np.array_equal(decode_image(raw_image(deep, 64, 48, "mono16"))[..., 0], grey)


@pytest.mark.parametrize(("encoding", "order"), [("bgra16", 1), ("rgba16", -1)])
def test_12_bit_colours_under_an_opaque_alpha_are_not_dark(encoding, order):
    colours = red_patch()[..., ::order].astype("<u2") << 4
    deep = np.dstack([colours, np.full((16, 24), 0xFFFF, "<u2")])
    assert np.array_equal(decode_image(raw_image(deep, 24, 16, encoding)), red_patch())


def test_depth_in_mono16_is_told_by_its_topic():
    msg = raw_image(bytes(8), 2, 2, "mono16")
    for topic in ("/camera/depth/image_raw", "/aligned_depth_to_color/image", "depth"):
        with pytest.raises(InputError, match="mono16 is a depth image"):
            image_size(msg, topic)
    assert image_size(msg, "/depth_camera/ir/image_raw") == (2, 2)


def test_a_covered_lens_in_mono16_stays_dark():
    noise = np.random.default_rng(0).integers(0, 100, (48, 64)).astype("<u2")
    assert decode_image(raw_image(noise, 64, 48, "mono16")).max() < 8


def test_rclpys_array_type_is_read():
    msg = message(red_patch(), "rgb8")
    msg.data = array.array("B", msg.data)
    assert np.array_equal(decode_image(msg), red_patch())


def test_a_compressed_image_is_decoded_by_its_content():
    grey = decode_image(compressed(picture()[..., 0], "yuv422_yuy2; jpeg compressed mono8"))
    assert np.abs(grey - picture()[..., :1].astype(int)).mean() < 3
    red = compressed(red_patch(), "rgb8; jpeg compressed bgr8", suffix=".png")
    assert np.array_equal(decode_image(red), red_patch())
    mosaic = compressed(to_rows(red_patch(), "bayer_rggb8"), "bayer_rggb8; png", suffix=".png")
    assert decode_image(mosaic)[8, 8].tolist() == [0, 0, 255]


JPEG = cv2.imencode(".jpg", picture())[1].tobytes()


@pytest.mark.parametrize(
    ("msg", "words"),
    [
        (
            raw_image(bytes(64 * 48 * 3 - 100), 64, 48, "bgr8", 192),
            "9216 bytes of data, but has 9116",
        ),
        (raw_image(bytes(0), 0, 0, "bgr8"), "empty"),
        (raw_image(bytes(8), 10**5, 10**5, "bgr8"), "limit"),
        (raw_image(bytes(8), 2, 2, "16UC1"), "16UC1 is a depth image"),
        (raw_image(bytes(16), 2, 2, "32FC1"), "32FC1 is a depth image"),
        (raw_image(bytes(8), 2, 2, "mono16", frame="depth_optical"), "depth image"),
        (raw_image(bytes(8), 2, 2, "cmyk"), "'cmyk' is not supported"),
        (compressed(JPEG, "16UC1; compressedDepth png"), "depth image"),
        (compressed(JPEG, "h264"), "video stream"),
        (compressed(b"\xff\xd8 no picture"), "not a JPEG"),
        (compressed(JPEG[:-200]), "cut short"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(msg, words):
    with pytest.raises(InputError, match=words):
        decode_image(msg)


@pytest.mark.parametrize("encoding", [*DEEP, "mono8", "mono16", "yuv422"])
def test_the_decoder_equals_cv_bridge(encoding):
    bridge = pytest.importorskip("cv_bridge", exc_type=ImportError).CvBridge()
    if encoding.startswith("mono"):
        grey = picture()[..., 0]
        msg = raw_image(grey if encoding == "mono8" else grey.astype("<u2") * 257, 64, 48, encoding)
    else:
        msg = message(picture(), encoding)
    ours = decode_image(msg)
    msg.data = msg.data.tobytes()
    assert np.abs(ours - bridge.imgmsg_to_cv2(msg, "bgr8").astype(int)).max() <= ("16" in encoding)
