"""Threads that overlap the stages of a run. Their queues are short, so memory stays flat.

They give way to the segmenter, whose frames cannot be done side by side.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from itertools import islice
from typing import Any, TypeVar

from vessel_seg.background import background_thread

T = TypeVar("T")

DEPTH = 4


def read_ahead(items: Iterable[T]) -> Generator[T, None, None]:
    """Iterate on another thread, a few items ahead. Its exception is raised here, in turn."""
    iterator = iter(items)
    pool = background_thread("read")
    try:
        ahead = deque(pool.submit(_take, iterator) for _ in range(DEPTH))
        while taken := ahead.popleft().result():
            ahead.append(pool.submit(_take, iterator))
            yield taken.pop()
    finally:
        pool.shutdown(cancel_futures=True)


def _take(iterator: Iterator[T]) -> list[T]:
    return list(islice(iterator, 1))


class WriteBehind:
    """Calls `write` on another thread, in order. After a failure it writes nothing more."""

    def __init__(self, write: Callable[..., None], close: Callable[[], None]) -> None:
        self._write, self._close = write, close
        self._pool = background_thread("write")
        self._pending: deque[Future[None]] = deque()
        self._failed = threading.Event()

    def __enter__(self) -> "WriteBehind":
        return self

    def put(self, *arguments: Any) -> None:
        """Queue a write. Raises the exception of an earlier one."""
        while self._pending and (len(self._pending) >= DEPTH or self._pending[0].done()):
            self._pending.popleft().result()
        self._pending.append(self._pool.submit(self._run, arguments))

    def __exit__(self, kind: object, *_: object) -> None:
        """Finish what is queued, even on Ctrl-C, so that no file is left half written."""
        self._pending.append(self._pool.submit(self._close))
        self._pool.shutdown()
        if kind is None:
            for future in self._pending:
                future.result()

    def _run(self, arguments: tuple[Any, ...]) -> None:
        if not self._failed.is_set():
            try:
                self._write(*arguments)
            except BaseException:
                self._failed.set()
                raise
