"""Free space as an occupancy grid."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from vessel_seg.geometry import Floats
from vessel_seg.scene.arrays import Indices, Points
from vessel_seg.scene.free_space.rays import INCREMENT, RAYS, ray_at, same_obstacle

OCCUPIED = 100
DEFAULT_HALF_SIDE = 200
MAX_HALF_SIDE = 1000
"""In cells. A finer grid covers less than the whole range."""
MAX_JOIN = 64
LEVELS = RAYS.bit_length()


@dataclass(frozen=True, eq=False)
class Grid:
    """An OccupancyGrid's fields, in the level frame."""

    cells: NDArray[np.int8]
    """By row (y) and column (x): -1 unknown, 0 free, 100 occupied."""
    resolution: float
    origin: tuple[float, float]
    """The outer corner of the first cell."""


def draw_grid(
    near: Floats, far: Floats, obstacles: Points, range_max: float, resolution: float | None
) -> Grid:
    """A cell is free if all of it is, on every ray through it, and occupied if any of it is."""
    resolution = resolution or _round_up(range_max / DEFAULT_HALF_SIDE)
    half = min(math.ceil(range_max / resolution), MAX_HALF_SIDE)
    inner, outer, first, second = _sectors(half)
    begins = -_running_least(1e-3 - near / resolution)
    ends = _running_least(np.minimum(far, range_max) / resolution)
    free = (outer <= ends[first]) & (outer <= ends[second])
    free &= (inner >= begins[first]) & (inner >= begins[second])
    cells = free.view(np.int8) - np.int8(1)
    obstacles = _joined(obstacles, resolution)
    column, row = np.floor([obstacles.real / resolution, obstacles.imag / resolution]) + half
    inside = (np.minimum(column, row) >= 0) & (np.maximum(column, row) < 2 * half)
    cells[row[inside].astype(np.intp), column[inside].astype(np.intp)] = OCCUPIED
    return Grid(cells, resolution, (-half * resolution, -half * resolution))


def _joined(points: Points, resolution: float) -> Points:
    """The points, and more between those of neighbouring rays, so that a wall has no gaps."""
    a, b = points[:-1], points[1:]
    linked = (np.abs(np.angle(a * b.conj())) < 1.5 * INCREMENT) & same_obstacle(a, b)
    a, b = a[linked], b[linked]
    steps = min(math.ceil(2 * np.abs(b - a).max(initial=0) / resolution), MAX_JOIN)
    return np.append(points, a + np.linspace(0, 1, steps + 1)[1:-1, None] * (b - a))


def _round_up(size: float) -> float:
    decade = 10.0 ** math.floor(math.log10(size))
    return next(step * decade for step in (1, 2, 2.5, 5, 10) if step * decade >= size)


def _running_least(values: Floats) -> Floats:
    """At level * RAYS + ray: the least of the 2 ** level values from that ray on."""
    levels = [values.astype(np.float32)]
    for level in range(LEVELS - 1):
        levels.append(np.minimum(levels[-1], np.roll(levels[-1], -(2**level))))
    return np.concatenate(levels)


@lru_cache(maxsize=4)
def _sectors(half: int) -> tuple[Floats, Floats, Indices, Indices]:
    """Each cell's least and greatest distance, and two `_running_least` spans that cover it."""
    edges = np.arange(-half, half + 1, dtype=np.float32)
    lattice = edges[None] + 1j * edges[:, None]
    corners = np.stack([lattice[:-1, :-1], lattice[:-1, 1:], lattice[1:, :-1], lattice[1:, 1:]])
    centre = corners.mean(axis=0)
    turns = np.angle(np.where(corners == 0, 1, corners / centre))
    start, stop = (ray_at(np.angle(centre) + turn) for turn in (turns.min(0), turns.max(0)))
    count = (stop - start) % RAYS + 1
    level = np.log2(count).astype(np.intp)
    second = (start + count - 2**level) % RAYS
    distances = np.abs(corners)
    return distances.min(axis=0), distances.max(axis=0), level * RAYS + start, level * RAYS + second
