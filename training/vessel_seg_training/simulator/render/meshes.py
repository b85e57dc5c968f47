"""The unit meshes behind each `Shape`."""

import numpy as np
from numpy.typing import NDArray

from vessel_seg.geometry import Floats
from vessel_seg_training.simulator.world.parts import Shape

CARD = np.array([(-0.5, 0, 0), (0.5, 0, 0), (-0.5, 0, 1), (0.5, 0, 1)], np.float32)
"""An upright square, as a triangle strip."""


def grid_triangles(rows: int, columns: int) -> NDArray[np.int32]:
    """Indices that cover a grid. Each cell's first corner comes last, and gives its flat values."""
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    steps = np.array([1, columns + 1, 0, columns + 1, columns, 0])
    return (first + steps).astype(np.int32).ravel()


def _sheet(x: Floats, y: Floats, z: Floats, smooth: bool = False) -> Floats:
    """Triangles over a grid of points, as rows of position and normal (zero when flat)."""
    points = np.stack(np.broadcast_arrays(x, y, z), -1)
    normals = np.zeros_like(points)
    if smooth:
        normals = np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0))
        normals /= np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-9)
    return np.concatenate([points, normals], -1).reshape(-1, 6)[grid_triangles(*points.shape[:2])]


def _lathe(radii: Floats, heights: Floats, sides: int, smooth: bool) -> Floats:
    angles = (np.arange(sides + 1) + 0.5) * 2 * np.pi / sides
    radii = radii[:, None]
    return _sheet(radii * np.cos(angles), radii * np.sin(angles), heights[:, None], smooth)


def _prism(radius: float, sides: int, smooth: bool) -> Floats:
    wall = _lathe(np.full(2, radius), np.array([0.0, 1.0]), sides, smooth)
    caps = [_lathe(np.array([radius, 0]), np.full(2, z), sides, False) for z in (0.0, 1.0)]
    return np.concatenate([wall, *(cap.reshape(-1, 6, 6)[:, :3].reshape(-1, 6) for cap in caps)])


def _ball(rings: int, sides: int, smooth: bool) -> Floats:
    angles = np.linspace(0, np.pi, rings + 1)
    return _lathe(0.5 * np.sin(angles), 0.5 - 0.5 * np.cos(angles), sides, smooth)


def _rock() -> Floats:
    mesh = _ball(4, 6, False)
    mixing = np.array([[7.0, 13, 5], [11, 3, 17], [5, 19, 7]])
    mesh[:, :3] += 0.1 * np.sin(mesh[:, :3] @ mixing)
    return mesh


def _arch() -> Floats:
    """A block with a round opening through it, along y."""
    angles = np.linspace(np.pi, 0, 15)
    x = np.concatenate([[-0.5], 0.42 * np.cos(angles), [0.5]])
    soffit = np.concatenate([[0], 0.82 * np.sin(angles), [0]])
    top = np.ones_like(x)
    y = np.array([[-0.5], [-0.5], [0.5], [0.5], [-0.5]])
    return _sheet(x, y, np.stack([top, soffit, soffit, top, top]))


def _hull(entry: float, stern: float, sheer: float, flare: float) -> Floats:
    """A hull with its waterline at z = 0. The bow takes `entry` of the length."""
    along = np.array([0, 0.04, 0.12, 0.3, 0.5, 0.65, 0.78, 0.87, 0.94, 0.98, 1])
    bow = 1 - np.clip((along - 1 + entry) / entry, 0, 1) ** 2.2
    half = 0.5 * bow * (stern + (1 - stern) * np.sqrt(np.clip(along / 0.3, 0, 1)))
    levels = np.array([[-1.0], [0], [0.5], [1]])
    x = (along - 0.5) - 0.2 * flare * (1 - levels) * along**3
    y = half * (1 - flare * (1 - levels) ** 2 * 0.5)
    z = levels * (1 + sheer * along**3)
    sides = [_sheet(x, -y, z, True), _sheet(x[:, ::-1], y[:, ::-1], z[:, ::-1], True)]
    across = np.array([[-1.0], [1.0]])
    deck = _sheet(x[-1], y[-1] * across, z[-1])
    transom = _sheet(x[:, 0], y[:, 0] * across, z[:, 0])
    return np.concatenate([*sides, deck, transom])


def unit_meshes() -> dict[Shape, Floats]:
    """Rows of position and normal, three to a triangle."""
    return {
        Shape.BOX: _prism(0.5**0.5, 4, False),
        Shape.CYLINDER: _prism(0.5, 10, True),
        Shape.BALL: _ball(6, 10, True),
        Shape.ROCK: _rock(),
        Shape.ARCH: _arch(),
        Shape.BOAT: _hull(0.55, 0.85, 0.35, 0.3),
        Shape.SHIP: _hull(0.22, 0.7, 0.2, 0.1),
        Shape.CANOE: _hull(0.5, 0.02, 0.25, 0.2),
    }
