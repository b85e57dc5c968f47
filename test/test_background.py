import os
import sys

import pytest

from vessel_seg.background import background_thread


@pytest.mark.skipif(sys.platform != "linux", reason="niceness is a thread's own on Linux only")
def test_the_thread_gives_way_and_the_caller_does_not():
    before = os.nice(0)
    with background_thread("test") as thread:
        assert thread.submit(os.nice, 0).result() > min(before, 18)
    assert os.nice(0) == before
