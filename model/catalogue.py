"""Models by name."""

import os
from pathlib import Path

from inkwise.model.errors import InkwiseError, UnknownModel

SHIPPED = Path(__file__).with_name("pretrained")
SUFFIX = ".safetensors"
DEFAULT_MODEL = "cnn"
DEFAULT_READER = "number"
DETECTOR = "detector"  # It finds the writing that a line reader reads.
SEGMENTER = "segmenter"  # It finds the ink that a digit classifier is shown.


def catalogue(folder: Path | None = None) -> dict[str, Path]:
    """Return the shipped checkpoints and those in `folder`, which replace any of their name."""
    if folder and not folder.is_dir():
        raise InkwiseError(f"The models folder {folder} does not exist.")
    return checkpoints_in(SHIPPED) | (checkpoints_in(folder) if folder else {})


def checkpoints_in(folder: Path) -> dict[str, Path]:
    files = sorted(folder.glob("[!.]*"))
    return {file.stem: file for file in files if file.suffix.lower() == SUFFIX}


def locate(model: str | os.PathLike[str]) -> Path:
    """Return the file of a shipped model's name, or of a path."""
    shipped = catalogue()
    if isinstance(model, str) and model in shipped:
        return shipped[model]
    if Path(model).is_file():
        return Path(model)
    raise UnknownModel(
        f"There is no model or checkpoint file {os.fspath(model)!r}. "
        f"The shipped models are {', '.join(shipped)}."
    )
