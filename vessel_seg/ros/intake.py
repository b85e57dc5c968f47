"""Takes the messages of many subscriptions in one go, in the order of their arrival.

rclpy's executor rebuilds its wait set for every message, which a 200 Hz IMU makes the largest
cost after the network. Here only images wake it; the rest wait in DDS until they are needed.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.waitable import NumberOfEntities, Waitable

HELD_UP_NS = 250_000_000
WAKING_NS = 1_000_000_000
"""DDS delivers what it held during a pause within this time."""
USUAL_OVER = 32
"""Messages that a topic's usual transit time is taken from: more than a queue of images holds."""


class _Closed(CallbackGroup):
    """Its members are never waited on by an executor."""

    def can_execute(self, entity: Any) -> bool:
        return False


_CLOSED = _Closed()


class Intake(Waitable):
    """Serves subscriptions in the executor's stead, and calls `then` after each batch."""

    def __init__(self, node: Node, then: Callable[[], None]) -> None:
        super().__init__(node.default_callback_group)
        self.eager = False
        """Wake for any message, as when an image waits for its pose."""
        self.arrival_ns = time.monotonic_ns()
        """When the message being delivered came, or should have, on the steady clock."""
        self._then = then
        self._urgent: list[Any] = []
        self._patient: list[Any] = []
        self._indices: list[int] = []
        self._in_use = ExitStack()
        self._transits_ns: dict[Any, deque[int]] = {}
        self._drained_ns = time.time_ns()
        self._pause_ns = range(0)
        """The last stretch in which this process stood still, on the wall clock."""

    def add(self, subscription: Any, urgent: bool) -> None:
        for entity in (subscription, *subscription.event_handlers):
            entity.callback_group = _CLOSED
        (self._urgent if urgent else self._patient).append(subscription)
        self._transits_ns[subscription] = deque(maxlen=USUAL_OVER)

    def remove(self, subscription: Any) -> None:
        (self._urgent if subscription in self._urgent else self._patient).remove(subscription)
        del self._transits_ns[subscription]

    def drain(self) -> None:
        """Deliver every message that has arrived."""
        now_ns, wall_ns = time.monotonic_ns(), time.time_ns()
        if wall_ns - self._drained_ns > HELD_UP_NS:
            self._pause_ns = range(self._drained_ns, wall_ns)
        self._drained_ns = wall_ns
        # Images are taken first, so that no sample which came before one of them is left behind.
        images = [taken for s in self._urgent for taken in self._take_all(s, wall_ns)]
        samples = [taken for s in self._patient for taken in self._take_all(s, wall_ns)]
        for _, age_ns, callback, message in sorted(samples + images, key=lambda taken: taken[0]):
            self.arrival_ns = now_ns - age_ns
            callback(message)
        self._then()

    def _take_all(self, subscription: Any, wall_ns: int) -> Iterator[tuple[int, int, Any, Any]]:
        """Time of reception, age, callback and message, for at most a queue's worth.

        A stalled link or a suspended process delivers old messages that look new. Their transit
        gives them away. The sender's clock may be off, so it is compared with the usual one.
        At the start there is none to trust, so what was sent during a pause counts in full.
        """
        transits_ns = self._transits_ns[subscription]
        with subscription.handle:
            for _ in range(subscription.qos_profile.depth):
                taken = subscription.handle.take_message(subscription.msg_type, False)
                if taken is None:
                    return
                message, times = taken
                # Not every DDS notes both times.
                received_ns = times["received_timestamp"] or wall_ns
                sent_ns = times["source_timestamp"] or received_ns
                transits_ns.append(received_ns - sent_ns)
                woken = sent_ns in self._pause_ns and received_ns < self._pause_ns.stop + WAKING_NS
                late_ns = transits_ns[-1] - (0 if woken else min(transits_ns))
                age_ns = max(0, wall_ns - received_ns) + (late_ns if late_ns > HELD_UP_NS else 0)
                yield received_ns, age_ns, subscription.callback, message

    # What follows is the executor's side: see rclpy.waitable.Waitable.

    def _awaited(self) -> list[Any]:
        return self._urgent + self._patient if self.eager else self._urgent

    def __enter__(self) -> None:
        for subscription in self._awaited():
            self._in_use.enter_context(subscription.handle)

    def __exit__(self, *exception: object) -> None:
        self._in_use.close()

    def get_num_entities(self) -> NumberOfEntities:
        return NumberOfEntities(num_subs=len(self._awaited()))

    def add_to_wait_set(self, wait_set: Any) -> None:
        self._indices = [wait_set.add_subscription(s.handle) for s in self._awaited()]

    def is_ready(self, wait_set: Any) -> bool:
        return any(wait_set.is_ready("subscription", index) for index in self._indices)

    def take_data(self) -> None:
        return None

    async def execute(self, taken_data: None) -> None:
        self.drain()
