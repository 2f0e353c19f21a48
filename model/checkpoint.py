"""One safetensors file that holds all of a model. docs/checkpoints.md gives the format."""

import hashlib
import json
import math
import zlib
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import Field, ValidationError, model_validator

from inkwise.model.answers import DIGITS, Calibration
from inkwise.model.errors import BadCheckpoint, InkwiseError, describe
from inkwise.model.networks.layers.base import MOST_WEIGHTS
from inkwise.model.networks.spec import NetworkSpec
from inkwise.model.normaliser import Normaliser
from inkwise.model.schema import Strict
from inkwise.model.storage import write_atomically
from inkwise.model.tasks import FORMAT_1_ALPHABET, Task, check_fit

FORMAT = 2
METADATA_KEY = "inkwise"
FAULTS = (OSError, ValueError, KeyError, TypeError, RecursionError, safetensors.SafetensorError)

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
    recipe: dict[str, Any] = Field(default_factory=dict)
    history: tuple[Milestone, ...] = ()
    training_seconds: float | None = Field(None, ge=0, description="Of the steps and validations")

    def after(self, earlier: Self) -> Self:
        """Return this network with a history that begins with that of the one it started from."""
        if not earlier.history:
            return self
        end = earlier.history[-1]
        own = (
            at.model_copy(update={"step": end.step + at.step, "epoch": end.epoch + at.epoch})
            for at in self.history
        )
        seconds = round((earlier.training_seconds or 0) + (self.training_seconds or 0), 1)
        history = (*earlier.history, *own)
        return self.model_copy(update={"history": history, "training_seconds": seconds})


class Validation(Strict):
    """The result on the validation split."""

    count: int
    wrong: int


class Header(Strict):
    format: Literal[2] = 2
    task: Task = "digit"
    alphabet: str | None = Field(None, description="A line reader's symbol for each output")
    members: tuple[Member, ...] = Field(min_length=1, max_length=32)
    normaliser: Normaliser = Normaliser()
    calibration: Calibration = Calibration()
    validation: Validation | None = None
    checksum: int | None = Field(None, description="CRC-32 of the tensors, set on saving")

    @model_validator(mode="after")
    def _members_agree(self) -> Self:
        for member in self.members:
            check_fit(member.spec, self.task, self.alphabet, self.normaliser.size)
        if len({member.spec.classes for member in self.members}) > 1:
            raise ValueError("an ensemble's networks must have the same outputs")
        if sum(member.spec.stored_values for member in self.members) > MOST_WEIGHTS:
            raise ValueError(f"the networks have over {MOST_WEIGHTS:,} weights in all")
        if self.task != "digit" and len(self.members) > 1:
            raise ValueError("only networks for single digits can form an ensemble")
        return self

    @property
    def kind(self) -> str:
        if len(self.members) > 1:
            return "ensemble"
        kinds = {"line": "reader", "detection": "detector", "segmentation": "segmenter"}
        return kinds.get(self.task, self.members[0].spec.family)

    @property
    def reads_lines(self) -> bool:
        return self.task == "line"

    @property
    def refuses(self) -> bool:
        return self.task == "digit" and self.members[0].spec.classes > DIGITS


@dataclass(frozen=True)
class Checkpoint:
    """One network or, for an ensemble, several whose logits are averaged."""

    header: Header
    weights: list[Weights]  # for each member

    @property
    def specs(self) -> list[NetworkSpec]:
        return [member.spec for member in self.header.members]

    def single(self, purpose: str) -> tuple[NetworkSpec, Weights]:
        """Return the one network's spec and weights. An ensemble is refused, for `purpose`."""
        if len(self.weights) > 1:
            raise InkwiseError(
                f"{purpose} needs one network, and this is an ensemble of {len(self.weights)}. "
                "Name a single model, such as cnn."
            )
        return self.specs[0], self.weights[0]

    def with_results(self, calibration: Calibration, validation: Validation | None) -> Self:
        results = {"calibration": calibration, "validation": validation}
        return type(self)(self.header.model_copy(update=results), self.weights)

    def to_bytes(self) -> bytes:
        tensors = {
            f"{place}.{name}{part}": stored
            for place, weights in enumerate(self.weights)
            for name, values in weights.items()
            for part, stored in _packed(np.ascontiguousarray(values, np.float32)).items()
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
        except FAULTS as error:
            reason = describe(error) if isinstance(error, ValidationError) else error
            raise BadCheckpoint(
                f"{path} is not a usable checkpoint ({reason}). Copy or train it again."
            ) from error
        vars(checkpoint)["version"] = _hash(content)  # the hash of the file as it lies
        return checkpoint


def _packed(values: np.ndarray) -> Weights:
    """Return the tensors to store: for a pruned array, a bit mask and the weights left."""
    kept = values != 0
    if values.ndim < 2 or kept.mean() > 0.9:
        return {"": values}
    return {".kept": np.packbits(kept), ".values": values[kept]}


def _unpacked(tensors: Weights, name: str, shape: tuple[int, ...]) -> np.ndarray | None:
    if f"{name}.kept" not in tensors:
        return tensors.get(name)
    kept = np.unpackbits(tensors[f"{name}.kept"])[: math.prod(shape)].reshape(shape)
    values = np.zeros(shape, np.float32)
    values[kept > 0] = tensors[f"{name}.values"].reshape(np.count_nonzero(kept))
    return values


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
    return Header.model_validate(_from_format_1(fields) if fields["format"] == 1 else fields)


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the header in format 2. In format 1, only its 16 outputs marked a line reader."""
    specs = [Member.model_validate(member).spec for member in fields["members"][:1]]
    is_reader = any(spec.classes == len(FORMAT_1_ALPHABET) for spec in specs)
    task = {"task": "line", "alphabet": FORMAT_1_ALPHABET} if is_reader else {"task": "digit"}
    return fields | task | {"format": 2}


def _member(tensors: Weights, place: int, member: Member) -> Weights:
    weights = {}
    for name, shape in member.spec.weight_shapes.items():
        values = _unpacked(tensors, f"{place}.{name}", shape)
        if values is None or values.shape != shape or values.dtype != np.float32:
            raise ValueError(f"{name} is missing or is not {shape} float32")
        if not np.isfinite(values).all():
            raise ValueError(f"{name} holds numbers that are not finite")
        weights[name] = values
    return weights
