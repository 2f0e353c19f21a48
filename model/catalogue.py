"""Models by name."""

import os
from pathlib import Path

from inkwise.model.errors import InkwiseError, UnknownModel

SHIPPED = Path(__file__).with_name("pretrained")
SUFFIX = ".safetensors"
DEFAULT_MODEL = "cnn"


def catalogue(folder: Path | None = None) -> dict[str, Path]:
    """The shipped checkpoints, and those in `folder`, which replace any of the same name."""
    if folder and not folder.is_dir():
        raise InkwiseError(f"The models folder {folder} does not exist.")
    files = [*sorted(SHIPPED.iterdir()), *(sorted(folder.iterdir()) if folder else [])]
    return {f.stem: f for f in files if f.suffix.lower() == SUFFIX and not f.name.startswith(".")}


def locate(model: str | os.PathLike[str]) -> Path:
    """The file of a shipped model's name, or of a path."""
    shipped = catalogue()
    if isinstance(model, str) and model in shipped:
        return shipped[model]
    if Path(model).is_file():
        return Path(model)
    raise UnknownModel(
        f"There is no model or checkpoint file {os.fspath(model)!r}. "
        f"The shipped models are {', '.join(shipped)}."
    )
