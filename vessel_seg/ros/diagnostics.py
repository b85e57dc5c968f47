"""Publishes findings on /diagnostics, and tells the log when one goes wrong or comes right."""

import logging
import re
import time
from collections.abc import Sequence

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from vessel_seg.ros.health import ERROR, OK, Finding
from vessel_seg.ros.publishing import create_publisher, full_name

GRACE_S = 1.5
"""Discovery takes a moment, so nothing is logged as missing before this."""
REMINDER_S = 30.0

logger = logging.getLogger(__name__)


class Diagnostics:
    """The node's voice."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._name = full_name(node)
        self._publisher = create_publisher(node, DiagnosticArray, "/diagnostics")
        self.restart()

    def restart(self) -> None:
        self._started_s = time.monotonic()
        self._logged: dict[str, tuple[str, float]] = {}

    def report(self, findings: Sequence[Finding]) -> None:
        message = DiagnosticArray(status=[self._status(finding) for finding in findings])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
        if time.monotonic() - self._started_s > GRACE_S:
            self._log(findings)

    def _status(self, finding: Finding) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=finding.level,
            name=f"{self._name}: {finding.name}",
            message=finding.message,
            hardware_id=self._name,
            values=[KeyValue(key=key, value=str(value)) for key, value in finding.values.items()],
        )

    def _log(self, findings: Sequence[Finding]) -> None:
        """Each cause once, however many stages it stops, and an error again now and then."""
        now_s, causes = time.monotonic(), list[str]()
        for name, level, message, _ in findings:
            if level == OK:
                if self._logged.pop(name, None):
                    logger.info("%s: working", name)
                continue
            gist = re.sub(r"\d[\d.]* (?=s\b|degrees)", "", message)
            before, then_s = self._logged.get(name, ("", 0.0))
            due = gist != before or (level == ERROR and now_s - then_s > REMINDER_S)
            if due and not any(map(message.endswith, causes)):
                self._logged[name] = gist, now_s
                logger.warning("%s: %s", name, message)
            causes.append(message)
