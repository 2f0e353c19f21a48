"""One safetensors file that holds all of a model. docs/checkpoints.md gives the format."""

import hashlib
import json
import zlib
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import Field, ValidationError, model_validator

from inkwise.model.answers import CLASS_NAMES, DIGITS, Calibration
from inkwise.model.errors import BadCheckpoint, InkwiseError, describe
from inkwise.model.networks.spec import NetworkSpec
from inkwise.model.normalise import Normaliser
from inkwise.model.schema import Strict
from inkwise.model.storage import write_atomically

FORMAT = 1
METADATA_KEY = "inkwise"

Weights = dict[str, np.ndarray]


class Milestone(Strict):
    """How training stood at one validation."""

    step: int
    epoch: float
    loss: float
    accuracy: float
    validation_loss: float
    validation_accuracy: float


class Member(Strict):
    """A network and how it came about."""

    spec: NetworkSpec
    recipe: dict[str, Any] = {}
    history: tuple[Milestone, ...] = ()


class Validation(Strict):
    """The result on digits that were held back from training."""

    count: int
    wrong: int


class Header(Strict):
    format: Literal[1] = 1
    members: tuple[Member, ...] = Field(min_length=1, max_length=32)
    normaliser: Normaliser = Normaliser()
    calibration: Calibration = Calibration()
    validation: Validation | None = None
    checksum: int | None = Field(None, description="CRC-32 of the tensors, set on saving")

    @model_validator(mode="after")
    def _members_agree(self) -> Self:
        classes = {member.spec.classes for member in self.members}
        if classes not in ({DIGITS}, {len(CLASS_NAMES)}):
            raise ValueError(f"all networks must end in 10 outputs, or all in 12, not {classes}")
        if any(m.spec.input_shape != (self.normaliser.size,) * 2 for m in self.members):
            raise ValueError("network.input_shape must be normaliser.size both ways")
        return self

    @property
    def refuses(self) -> bool:
        return self.members[0].spec.classes > DIGITS


@dataclass(frozen=True)
class Checkpoint:
    """One network or, for an ensemble, several whose scores are averaged."""

    header: Header
    weights: list[Weights]  # for each member

    def single(self, purpose: str) -> tuple[NetworkSpec, Weights]:
        if len(self.weights) > 1:
            raise InkwiseError(
                f"{purpose} needs one network, and this is an ensemble of {len(self.weights)}. "
                "Name a single model, such as cnn."
            )
        return self.header.members[0].spec, self.weights[0]

    def to_bytes(self) -> bytes:
        tensors = {
            f"{place}.{name}": np.ascontiguousarray(values, np.float32)
            for place, weights in enumerate(self.weights)
            for name, values in weights.items()
        }
        header = self.header.model_copy(update={"checksum": _checksum(tensors)})
        return safetensors.numpy.save(tensors, {METADATA_KEY: header.model_dump_json()})

    @cached_property
    def version(self) -> str:
        return _hash(self.to_bytes())

    def save(self, path: Path) -> None:
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = path.read_bytes()
            tensors = safetensors.numpy.load(content)
            header = _header(content)
            checkpoint = cls(header, [_member(tensors, *m) for m in enumerate(header.members)])
            if header.checksum not in (None, _checksum(tensors)):
                raise ValueError("its weights do not match their checksum")
        except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
            reason = describe(error) if isinstance(error, ValidationError) else error
            raise BadCheckpoint(
                f"{path} is not a usable checkpoint ({reason}). Copy or train it again."
            ) from error
        vars(checkpoint)["version"] = _hash(content)  # the hash of the file as it lies
        return checkpoint


def _checksum(tensors: Weights) -> int:
    return reduce(lambda crc, name: zlib.crc32(tensors[name].data, crc), sorted(tensors), 0)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


def _header(content: bytes) -> Header:
    # safetensors gives metadata only for a path, and the file there may have been replaced since.
    length = int.from_bytes(content[:8], "little")
    metadata = json.loads(content[8 : 8 + length]).get("__metadata__") or {}
    if METADATA_KEY not in metadata:
        raise ValueError("Inkwise did not write it")
    fields = json.loads(metadata[METADATA_KEY])
    if fields["format"] > FORMAT:
        raise ValueError(f"its format {fields['format']} needs a newer Inkwise")
    return Header.model_validate(fields)


def _member(tensors: Weights, place: int, member: Member) -> Weights:
    weights = {}
    for name, shape in member.spec.weight_shapes.items():
        values = tensors.get(f"{place}.{name}")
        if values is None or values.shape != shape or values.dtype != np.float32:
            raise ValueError(f"{name} is missing or is not {shape} float32")
        if not np.isfinite(values).all():
            raise ValueError(f"{name} holds numbers that are not finite")
        weights[name] = values
    return weights
