"""A thread for work that should not hold up the process's other threads."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

NICENESS = 8


def background_thread(name: str) -> ThreadPoolExecutor:
    """It gives way when the cores are full, and so does every thread that it starts."""
    return ThreadPoolExecutor(1, name, _give_way)


def _give_way() -> None:
    if sys.platform == "linux":  # Only there is niceness a thread's own.
        os.nice(NICENESS)
