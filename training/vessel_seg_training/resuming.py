"""Only the same run may come back to a folder, to resume."""

from pathlib import Path
from typing import Any

from vessel_seg.errors import InputError


def check_same_run(out: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Refuse `out` unless the JSON values stored there are the `wanted` ones."""
    for key, value in wanted.items():
        if difference := _difference(stored.get(key), value, key):
            raise InputError(
                f"{out} holds a run with other data or settings: its {difference}. Repeat that "
                "run's command to resume it, or choose another -o."
            )


def _difference(stored: Any, wanted: Any, name: str) -> str | None:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        found = (_difference(stored.get(k), wanted.get(k), f"{name}.{k}") for k in stored | wanted)
        return next(filter(None, found), None)
    return None if stored == wanted else f"{name} is {stored}, not {wanted}"
