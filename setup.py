"""Installs the package for both pip and colcon."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "vessel_seg"
ROS_WHEELS = (
    "rclpy",
    "rmw-fastrtps-cpp",
    "sensor-msgs",
    "nav-msgs",
    "visualization-msgs",
    "diagnostic-msgs",
    "std-srvs",
    "ament-index-python",
)


def shared(folder: str) -> tuple[str, list[str]]:
    """A folder's files, bound for the package's share directory."""
    return f"share/{NAME}/{folder}", sorted(str(p) for p in Path(folder).glob("*.*"))


setup(
    name=NAME,
    version="0.3.0",
    description="Water, obstacle and vessel segmentation for boats and drones",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]) + find_packages("training"),
    package_dir={"vessel_seg_training": "training/vessel_seg_training"},
    package_data={
        NAME: ["py.typed", "models/*.onnx", "ros/*.xml", "demo/*"],
        "vessel_seg_training": [
            "py.typed",
            "**/*.yaml",
            "**/*.glsl",
            "**/*.safetensors",
            "shipped/replay/**/*",
        ],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        shared("launch"),
        shared("config"),
    ],
    install_requires=[
        "av>=14.1",
        "lz4",
        "numpy>=1.26",
        "opencv-python-headless>=4.6",
        "openvino>=2025.0",
        "pillow>=10",
        "pydantic>=2.5",
        "pyyaml>=5.4",
        "rich>=13",
        "rosbags>=0.11",
        "scipy>=1.11",
        "typer>=0.12",
        "zlib-ng",
        "zstandard",
    ],
    extras_require={
        "ros": [f"ros-jazzy-{name}" for name in ROS_WHEELS],
        "train": [
            "matplotlib",
            "moderngl",
            "onnx",
            "onnxscript",
            "safetensors",
            "segmentation-models-pytorch>=0.6",
            "timm",
            "torch>=2.6",
            "torchvision",
            "transformers>=5",
        ],
        "cluster": ["ray"],
        "dev": [
            "hypothesis",
            "import-linter",
            "mypy~=2.5.0",
            "onnx",
            "onnxruntime",
            "pre-commit",
            "pytest",
            "pytest-timeout",
            "ruff~=0.17.8",
            "types-PyYAML",
        ],
    },
    entry_points={
        "console_scripts": [
            "vessel-seg = vessel_seg.cli:main",
            "segmenter = vessel_seg.ros.__main__:main",
        ]
    },
)
