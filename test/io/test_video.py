import os
import socket

import av
import numpy as np
import pytest
from voyage import picture

from vessel_seg.errors import InputError
from vessel_seg.io.video import VideoReader, VideoWriter


def write(path, stamps, sizes=((64, 48),)):
    with VideoWriter(path) as video:
        for index, stamp in enumerate(stamps):
            video.write(picture(index, sizes[index % len(sizes)]), stamp)
    return path


def test_a_video_is_h264_that_keeps_its_colours_and_its_pace(tmp_path):
    stamps = [n * 40 * 10**6 for n in range(5)]
    path = write(tmp_path / "a:b é.mp4", [10**18 + stamp for stamp in stamps])
    with av.open(str(path)) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    frames = list(VideoReader(path))
    assert [stamp for stamp, _ in frames] == stamps
    assert np.abs(frames[2][1] - picture(2).astype(int)).mean() < 6


@pytest.mark.parametrize("size", [(1281, 721), (3, 101), (2, 2), (1, 1)])
def test_any_size_and_any_stamps_are_written(tmp_path, size):
    path = write(tmp_path / "a.mp4", [5 * 10**9, 0, 0, 10**18, None], [size, (64, 48)])
    assert len(list(VideoReader(path))) == 5


def test_a_cut_video_still_plays(tmp_path):
    path = write(tmp_path / "a.mp4", [None] * 100)
    os.truncate(path, path.stat().st_size * 3 // 4)
    assert 60 <= len(list(VideoReader(path))) < 100


def test_a_phones_rotated_video_is_upright(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", 10)
        if not hasattr(stream, "set_display_rotation"):
            pytest.skip("this PyAV cannot write a rotation")
        stream.codec_context.width, stream.codec_context.height = 48, 64
        stream.set_display_rotation(-90)
        frame = av.VideoFrame.from_ndarray(np.rot90(picture()).copy(), "bgr24")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    ((_, image),) = VideoReader(tmp_path / "a.mp4")
    assert np.abs(image - picture().astype(int)).mean() < 8


def test_a_playlist_is_refused_and_opens_no_connection(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n")
        with pytest.raises(InputError, match="not a picture, a bag or a video"):
            VideoReader(tmp_path / "a.m3u8")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_title_that_is_not_utf8_does_not_matter(tmp_path):
    path = tmp_path / "titled.mp4"
    with av.open(str(path), "w") as container:
        container.metadata["title"] = "Malmo harbour"
        stream = container.add_stream("libx264", 10)
        stream.codec_context.width, stream.codec_context.height = 48, 64
        frame = av.VideoFrame.from_ndarray(np.zeros((64, 48, 3), np.uint8), "bgr24")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    clean = path.read_bytes()
    assert b"Malmo" in clean
    path.write_bytes(clean.replace(b"Malmo", "Malmö".encode("latin-1")))
    assert [image.shape for _, image in VideoReader(path)] == [(64, 48, 3)]
