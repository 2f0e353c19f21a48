"""The service's options and limits. Each is also an INKWISE_* variable."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from inkwise.app.cores import usable_cores
from inkwise.model.catalogue import DEFAULT_MODEL, catalogue
from inkwise.model.errors import InkwiseError, UnknownModel, describe
from inkwise.model.limits import Limits
from inkwise.model.runtime import DeviceChoice

MOST_DEFAULT_WORKERS = 4


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="INKWISE_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    models: Path | None = None
    device: DeviceChoice = "auto"
    workers: PositiveInt = Field(default_factory=lambda: min(usable_cores(), MOST_DEFAULT_WORKERS))
    default_model: str | None = None
    only: Annotated[list[str], NoDecode] = []

    @field_validator("only", mode="before")
    @classmethod
    def _split_names(cls, names: str | list[str]) -> list[str]:
        joined = names if isinstance(names, str) else ",".join(names)
        return [name.strip() for name in joined.split(",") if name.strip()]

    def model_files(self) -> dict[str, Path]:
        """The checkpoints to serve, by name, with the default first."""
        files = catalogue(self.models)
        _expect_among(self.only, files)
        names = self.only or list(files)
        default = self.default_model or (DEFAULT_MODEL if DEFAULT_MODEL in names else names[0])
        _expect_among([default], dict.fromkeys(names))
        return {name: files[name] for name in (default, *names)}

    def as_environment(self) -> dict[str, str]:
        """How workers, which are new processes, get the command line's options."""
        values = self.model_dump(exclude_none=True) | {"only": ",".join(self.only)}
        return {f"INKWISE_{name.upper()}": str(value) for name, value in values.items()}


def load_settings(**options: Any) -> Settings:
    try:
        return Settings(**options)
    except ValidationError as error:
        raise InkwiseError(
            f"An option or INKWISE_* variable is wrong: {describe(error)}"
        ) from error


def _expect_among(names: list[str], known: dict[str, Any]) -> None:
    for name in names:
        if name not in known:
            raise UnknownModel(f"There is no model {name!r}. Choose from {', '.join(known)}.")
