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

from inkwise.model.answers import CLASS_NAMES, DIGITS
from inkwise.model.errors import InkwiseError, describe
from inkwise.model.networks.spec import NetworkSpec
from inkwise.model.normalise import Normaliser
from inkwise.model.schema import Strict

BUILT_IN = Path(__file__).with_name("recipes")


class Data(Strict):
    sources: tuple[str, ...] = Field(("mnist",), min_length=1)
    synthetic_share: float = Field(0, ge=0, lt=1)
    synthetic_count: PositiveInt = 60_000
    varied_share: float = Field(0, ge=0, le=10)
    top_up_to: NonNegativeInt = 0
    fonts: Path | None = None
    validation_share: float = Field(0.06, gt=0, le=0.5)
    seed: NonNegativeInt = 0


class Augment(Strict):
    rotation: float = Field(0, ge=0, le=180)
    shear: NonNegativeFloat = 0
    scale: NonNegativeFloat = 0
    stretch: NonNegativeFloat = 0
    shift: NonNegativeFloat = 0
    elastic: NonNegativeFloat = 0
    elastic_smoothness: PositiveFloat = 4
    weight: float = Field(0, ge=0, le=1)


class Loss(Strict):
    kind: Literal["cross_entropy"] = "cross_entropy"
    smoothing: float = Field(0, ge=0, lt=1)


class Optimiser(Strict):
    kind: Literal["adam", "muon"] = "adam"
    learning_rate: PositiveFloat = 0.002
    momentum: float = Field(0.9, ge=0, lt=1)
    second_momentum: float = Field(0.99, ge=0, lt=1)
    weight_decay: NonNegativeFloat = 0
    clip_norm: PositiveFloat | None = None


class Schedule(Strict):
    kind: Literal["constant", "linear", "cosine"] = "linear"
    epochs: PositiveFloat = 10
    batch_size: PositiveInt = 128
    warm_up: float = Field(0.05, ge=0, lt=1)
    validations: PositiveInt = 20


class Recipe(Strict):
    """docs/training.md says what each key does."""

    about: str = ""
    seed: int = Field(0, ge=0, lt=2**31)
    network: NetworkSpec
    normaliser: Normaliser = Normaliser()
    data: Data = Data()
    augment: Augment = Augment()
    loss: Loss = Loss()
    optimiser: Optimiser = Optimiser()
    schedule: Schedule = Schedule()

    def with_sources(self, sources: Iterable[str]) -> Self:
        data = self.data.model_copy(update={"sources": tuple(sources)})
        return self.model_copy(update={"data": data})

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.network.classes not in (DIGITS, len(CLASS_NAMES)):
            raise ValueError(
                f"the last layer ({self.network.plan[-1].name}) needs 10 features, "
                "or 12 to refuse non-digits"
            )
        if self.network.input_shape != (self.normaliser.size,) * 2:
            raise ValueError("network.input_shape must be normaliser.size both ways")
        return self


def built_in_recipes() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUILT_IN.glob("*.toml"))}


def recipe_file(name: str) -> Path:
    file = built_in_recipes().get(name, Path(name))
    if not file.is_file():
        raise InkwiseError(
            f"There is no recipe or file {name!r}. "
            f"The built-in recipes are {', '.join(built_in_recipes())}."
        )
    return file


def load_recipe(name: str, changes: Iterable[str] = ()) -> Recipe:
    """A built-in recipe or a TOML file, with changes such as `schedule.epochs=3`."""
    try:
        table = tomllib.loads(recipe_file(name).read_text("utf-8-sig"))
        for change in changes:
            _apply(change, table)
        return Recipe.model_validate(table)
    except ValidationError as error:
        raise InkwiseError(f"Recipe {name}: {describe(error)}") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InkwiseError(f"Recipe {name} is not TOML in UTF-8: {error}") from error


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
