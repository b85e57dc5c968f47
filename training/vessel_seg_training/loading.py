"""Opens a model file or a checkpoint. Only a checkpoint needs torch."""

from vessel_seg import inference
from vessel_seg.errors import needs_extra
from vessel_seg.settings import Settings


def open_any_engine(settings: Settings) -> inference.Engine:
    """The engine of the settings' model, whichever kind it is."""
    if settings.model is None or settings.model.suffix != ".safetensors":
        return inference.open_engine(settings)
    with needs_extra("train"):
        from vessel_seg_training.engine import open_checkpoint
    return open_checkpoint(settings.model, settings)
