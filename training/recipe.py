"""A recipe: a network, and all that decides how it is trained."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from inkwise.model.checkpoint import Header
from inkwise.model.errors import InkwiseError, describe
from inkwise.model.networks.spec import NetworkSpec
from inkwise.model.normaliser import Normaliser
from inkwise.model.schema import Strict
from inkwise.model.tasks import FORMAT_1_ALPHABET, Task, check_fit

BUILT_IN = Path(__file__).with_name("recipes")
OK_ERROR = 0.015  # This share of a reader's `ok` answers may be wrong, unless a recipe says more.
TASK_OF_LOSS = {
    "cross_entropy": "digit",
    "squared_error": "digit",
    "ctc": "line",
    "detection": "detection",
    "segmentation": "segmentation",
}


class Data(Strict):
    sources: tuple[str, ...] = Field(("mnist",), min_length=1)
    synthetic_share: float = Field(0, ge=0, le=0.99)
    synthetic_count: int = Field(60_000, gt=0, le=10_000_000)
    lines: int = Field(100_000, gt=0, le=5_000_000)
    scenes: int = Field(20_000, gt=0, le=1_000_000)
    packed: bool = False
    varied_share: float = Field(0, ge=0, le=10)
    top_up_to: NonNegativeInt = 0
    fonts: Path | None = None
    handwriting_fonts: Path | None = None
    validation_share: float = Field(0.06, gt=0, le=0.5)
    seed: NonNegativeInt = 0


class Augment(Strict):
    rotation: float = Field(0, ge=0, le=180)
    shear: NonNegativeFloat = 0
    scale: NonNegativeFloat = 0
    stretch: NonNegativeFloat = 0
    shift: NonNegativeFloat = 0
    elastic: NonNegativeFloat = 0
    elastic_smoothness: float = Field(4, ge=1)
    weight: float = Field(0, ge=0, le=1)
    fade: float = Field(0, ge=0, le=1, description="The share of all these that is gone by the end")


class Loss(Strict):
    kind: Literal["cross_entropy", "squared_error", "ctc", "detection", "segmentation"] = (
        "cross_entropy"
    )
    sparsity: NonNegativeFloat = 0
    smoothing: float = Field(0, ge=0, lt=1)


class Optimiser(Strict):
    kind: Literal["sgd", "adam", "muon", "levenberg_marquardt"] = "adam"
    learning_rate: PositiveFloat = 0.002
    momentum: float = Field(0.9, ge=0, lt=1)
    second_momentum: float = Field(0.99, ge=0, lt=1)
    damping: PositiveFloat = 0.02
    weight_decay: NonNegativeFloat = 0
    clip_norm: PositiveFloat | None = None


class Schedule(Strict):
    kind: Literal["constant", "linear", "cosine"] = "linear"
    epochs: PositiveFloat = 10
    batch_size: PositiveInt | Literal["all"] = 128
    warm_up: float = Field(0.05, ge=0, lt=1)
    validations: int = Field(20, gt=0, le=10_000)


class Pretrain(Strict):
    """A sparse autoencoder for the first layer."""

    patches: int = Field(100_000, gt=0, le=10_000_000)
    epochs: PositiveFloat = 5
    sparsity: NonNegativeFloat = 0.1


class Distil(Strict):
    """A model whose answers are learnt beside the labels."""

    teacher: str = Field(description="A shipped model's name, or a checkpoint file")
    share: float = Field(0.6, gt=0, le=1, description="Of each target, the teacher's part")
    temperature: PositiveFloat = 1.3


class Rehearse(Strict):
    """Synthetic examples that keep the starting model from forgetting."""

    count: int = Field(8_000, ge=100, le=1_000_000)
    own_share: float = Field(0.2, gt=0, lt=1, description="Of a batch, the user's samples")


class Recipe(Strict):
    """docs/training.md says what each key does."""

    about: str = ""
    seed: int = Field(0, ge=0, lt=2**31)
    bfloat16: bool = False
    task: Task = "digit"
    alphabet: str | None = None
    ok_confidence: float = Field(0.9, ge=0, le=1, description="The least threshold of a reader")
    ok_error: float = Field(OK_ERROR, ge=0, lt=1, description="The share of `ok` that may be wrong")
    network: NetworkSpec
    normaliser: Normaliser = Normaliser()
    data: Data = Data()
    pretrain: Pretrain | None = None
    distil: Distil | None = None
    rehearse: Rehearse | None = None
    augment: Augment = Augment()
    loss: Loss = Loss()
    optimiser: Optimiser = Optimiser()
    schedule: Schedule = Schedule()

    def with_sources(self, sources: Iterable[str]) -> Self:
        data = self.data.model_copy(update={"sources": tuple(sources)})
        return self.model_copy(update={"data": data})

    def record(self) -> dict[str, Any]:
        """Return the recipe as a checkpoint keeps it, without the paths of this machine."""
        record = self.model_dump(mode="json", exclude={"network", "normaliser"})
        record["data"]["sources"] = [Path(source).name for source in self.data.sources]
        record["data"] |= {key: path.name for key, path in self.data if isinstance(path, Path)}
        if self.distil:
            record["distil"]["teacher"] = Path(self.distil.teacher).name
        return record

    @model_validator(mode="before")
    @classmethod
    def _with_implied_task(cls, table: Any) -> Any:
        """A recipe with the CTC loss and no task is from before readers had their own alphabets."""
        match table:
            case {"loss": {"kind": "ctc"}} if "task" not in table:
                return {"task": "line", "alphabet": FORMAT_1_ALPHABET} | table
        return table

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if (task := TASK_OF_LOSS[self.loss.kind]) != self.task:
            raise ValueError(f'the {self.loss.kind} loss is for task "{task}", not "{self.task}"')
        check_fit(self.network, self.task, self.alphabet, self.normaliser.size)
        if self.task != "digit" and self.optimiser.kind == "levenberg_marquardt":
            raise ValueError("levenberg_marquardt needs cross_entropy or squared_error")
        if self.rehearse and self.loss.kind not in ("cross_entropy", "ctc"):
            raise ValueError("rehearse is for the cross_entropy and ctc losses")
        if self.distil and (self.loss.kind != "cross_entropy" or self.rehearse):
            raise ValueError("distil is for the cross_entropy loss, and not with rehearse")
        if self.pretrain and self.network.layers[0].kind not in ("conv", "dense"):
            raise ValueError("pretrain needs a first layer that is conv or dense")
        return self


def built_in_recipes() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUILT_IN.glob("*.toml"))}


def about(name: str) -> str:
    return str(tomllib.loads(recipe_file(name).read_text())["about"])


def recipe_file(name: str) -> Path:
    file = built_in_recipes().get(name, Path(name))
    if not file.is_file():
        raise InkwiseError(
            f"There is no recipe or file {name!r}. "
            f"The built-in recipes are {', '.join(built_in_recipes())}."
        )
    return file


def load_recipe(name: str, changes: Iterable[str] = (), start: Header | None = None) -> Recipe:
    """Return a built-in recipe or a TOML file's, with changes such as `schedule.epochs=3`.

    Starting from a checkpoint, the task, the network and the normaliser are that checkpoint's.
    So is the alphabet, unless the recipe names its own. From a line reader, the keys under
    `for_readers` replace the recipe's others.
    """
    try:
        table = tomllib.loads(recipe_file(name).read_text("utf-8-sig"))
        for_readers = table.pop("for_readers", {})
        if start and start.task == "line" and isinstance(for_readers, dict):
            table |= for_readers
        for change in changes:
            _apply(change, table)
        if start:
            table |= _inherited(start, table)
        elif "rehearse" in table:
            raise InkwiseError(f"Recipe {name} needs a model to start from: add --from cnn.")
        return Recipe.model_validate(table)
    except ValidationError as error:
        raise InkwiseError(f"Recipe {name}: {describe(error)}") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InkwiseError(f"Recipe {name} is not TOML in UTF-8: {error}") from error


def _inherited(start: Header, table: dict[str, Any]) -> dict[str, Any]:
    """Return the keys that a checkpoint decides.

    A line reader's weights do not depend on its crops' width and margins, so those may change.
    """
    network, normaliser = start.members[0].spec.model_dump(), start.normaliser.model_dump()
    match alphabet := table.get("alphabet", start.alphabet), table:
        case str(), {"network": {"input_shape": [_, width]}} if start.alphabet:
            network["input_shape"] = (start.normaliser.size, width)
            normaliser |= table.get("normaliser", {}) | {"size": start.normaliser.size}
    if start.alphabet and isinstance(alphabet, str):
        network["layers"][-1]["features"] = len(alphabet)
    return {
        "task": start.task,
        "alphabet": alphabet,
        # More training never makes a reader bolder, unless the recipe asks for that.
        "ok_confidence": table.get("ok_confidence", start.calibration.ok_confidence),
        "network": network,
        "normaliser": normaliser,
    }


def _apply(change: str, table: Any) -> None:
    key, equals, text = change.partition("=")
    if not equals:
        raise InkwiseError(f"--set takes KEY=VALUE, such as schedule.epochs=3, not {change!r}.")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text  # a word or a path, whose quotes the shell has eaten
    *path, last = key.strip().split(".")
    try:
        for part in path:
            table = table[int(part)] if isinstance(table, list) else table.setdefault(part, {})
        table[int(last) if isinstance(table, list) else last] = value
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise InkwiseError(f"--set {key}: the recipe has no such key.") from error
