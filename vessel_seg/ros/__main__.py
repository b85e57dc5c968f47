"""The `segmenter` executable."""

import gc
import logging
import sys

from vessel_seg.errors import InputError, MissingExtraError
from vessel_seg.ros import require_ros


def main() -> None:
    """Run the node until it is interrupted. A user's mistake ends it with one line."""
    try:
        _run()
    except (InputError, MissingExtraError) as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"Error: {error.name} is not installed for {sys.executable}. See docs/vehicle.md.")
    except KeyboardInterrupt:
        pass


def _run() -> None:
    require_ros()
    import cv2
    import rclpy

    from vessel_seg.ros.context import running_ros
    from vessel_seg.ros.logs import RosHandler
    from vessel_seg.ros.node import SegmenterNode

    # OpenCV's idle threads spin, on the cores that the network needs.
    cv2.setNumThreads(1)
    with running_ros(sys.argv):
        node = SegmenterNode()
        logger = logging.getLogger("vessel_seg")
        logger.addHandler(RosHandler(node.get_logger()))
        logger.setLevel(logging.INFO)
        logger.propagate = False
        try:
            node.start()
            # A full collection over every imported module would hold up a frame.
            gc.freeze()
            rclpy.spin(node)
        finally:
            node.destroy_node()


if __name__ == "__main__":
    main()
