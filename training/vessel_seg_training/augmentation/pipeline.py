"""The order of the augmentations, and how often each applies."""

from collections.abc import Callable
from functools import partial

from pydantic import BaseModel, ConfigDict
from torch import Tensor

from vessel_seg_training.augmentation import scenery, sensor
from vessel_seg_training.augmentation.chance import Chance
from vessel_seg_training.augmentation.pasting import paste
from vessel_seg_training.augmentation.sprites import Sprites
from vessel_seg_training.augmentation.viewpoint import random_views, resample

Change = Callable[[Chance, Tensor, Tensor], tuple[Tensor, Tensor]]


class Augmentation(BaseModel):
    """The share of a batch that each change touches."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    roll: float = 0.3
    """Deviation of the most rolled views, in radians."""
    flood: float = 0.08
    bank: float = 0.12
    wall: float = 0.12
    shade: float = 0.15
    paste: tuple[float, ...] = (0.4, 0.2, 0.1)
    """One round of pasting for each share."""
    vessels: float = 1.0
    """How much likelier a cut-out vessel is to be pasted than an invented thing."""
    blank: float = 0.01
    glare: float = 0.1
    """Sun in the lens, and as often sun on the water."""

    def scenes(
        self, chance: Chance, image: Tensor, label: Tensor, size: tuple[int, int], sprites: Sprites
    ) -> tuple[Tensor, Tensor]:
        """New views of uint8 pictures at `size`, in new light, before the sensor's faults."""
        count = len(image)
        image, label = resample(
            image.float().mul_(1 / 255), label, random_views(chance, count, size, self.roll)
        )
        if len(some := chance.some(count, self.bank)):
            donors = image[some - 1], label[some - 1]
            image[some], label[some] = scenery.add_bank(chance, image[some], label[some], *donors)
        changes: list[tuple[float, Change]] = [
            (self.shade, scenery.shade_land),
            (self.flood, scenery.flood),
            (self.wall, scenery.add_wall),
            (self.glare, scenery.add_glitter),
        ]
        changes += [
            (share, partial(paste, sprites=sprites, vessels=self.vessels)) for share in self.paste
        ]
        for share, change in [*changes, (self.blank, scenery.blank)]:
            if len(some := chance.some(count, share)):
                image[some], label[some] = change(chance, image[some], label[some])
        if len(some := chance.some(count, self.glare)):
            image[some] = sensor.glare(chance, image[some])
        return sensor.relight(chance, image), label
