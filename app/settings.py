"""The service's options and limits. Each is also an INKWISE_* variable."""

import sys
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from inkwise.model.catalogue import (
    DEFAULT_MODEL,
    DEFAULT_READER,
    DETECTOR,
    SEGMENTER,
    catalogue,
    checkpoints_in,
)
from inkwise.model.errors import InkwiseError, UnknownModel, describe
from inkwise.model.limits import Limits
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.model.processes import usable_cores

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
    data_dir: Path = Field(default_factory=lambda: user_data_path("inkwise"))

    root_path: str = Field("", pattern=r"^(/[\w.~-]+)*$")
    cors_origins: Annotated[list[str], NoDecode] = []
    api_key: str = ""
    token: str = ""
    open_browser: bool = Field(default_factory=lambda: sys.stdout.isatty())
    log_requests: bool = Field(default_factory=lambda: not sys.stdout.isatty())

    # For each worker.
    max_pending: PositiveInt = 256
    max_pending_bytes: PositiveInt = 384 * 2**20
    max_answer_bytes: PositiveInt = 64 * 2**20
    header_timeout: PositiveFloat = 10
    body_timeout: PositiveFloat = 30
    # For the data folder.
    max_samples: PositiveInt = 10_000
    max_sample_bytes: PositiveInt = 2**30
    max_user_models: PositiveInt = 20

    @field_validator("only", "cors_origins", mode="before")
    @classmethod
    def _split_names(cls, names: str | list[str]) -> list[str]:
        joined = names if isinstance(names, str) else ",".join(names)
        return [name.strip() for name in joined.split(",") if name.strip()]

    @property
    def user_models(self) -> Path:
        return self.data_dir / "models"

    def model_files(self) -> dict[str, Path]:
        """Return the checkpoints to serve, by name, with the default first."""
        # What the page has trained never replaces another model.
        files = catalogue(self.models)
        files |= {n: file for n, file in checkpoints_in(self.user_models).items() if n not in files}
        del files[DETECTOR], files[SEGMENTER]  # They answer nothing by themselves.
        _expect_among(self.only, files)
        names = self.only or list(files)
        if self.default_model is not None and self.default_model in files:
            _expect_among([self.default_model], dict.fromkeys(names))
        choices = [self.default_model, DEFAULT_MODEL, *sorted(names, key=DEFAULT_READER.__eq__)]
        default = next(name for name in choices if name and name in names)
        return {name: files[name] for name in (default, *names)}

    def notice_for(self, default: str) -> str | None:
        """Return what to tell people if `default` stands in for a model that is gone."""
        if self.default_model in (None, default):
            return None
        return f"The default model, {self.default_model}, is missing, so {default} answers instead."

    def as_environment(self) -> dict[str, str]:
        """Return the variables that give these settings to a worker, which is a new process."""
        return {
            f"INKWISE_{name.upper()}": ",".join(value) if isinstance(value, list) else str(value)
            for name, value in self.model_dump(exclude_none=True).items()
        }


def load_settings(**options: Any) -> Settings:
    try:
        return Settings(**options)
    except ValidationError as error:
        raise InkwiseError(
            f"An option or INKWISE_* variable is wrong: {describe(error)}"
        ) from error


def load_limits() -> Limits:
    """Return the limits on input that the INKWISE_* variables set."""
    return Limits.model_validate(load_settings().model_dump())


def _expect_among(names: list[str], known: dict[str, Any]) -> None:
    for name in names:
        if name not in known:
            raise UnknownModel(f"There is no model {name!r}. Choose from {', '.join(known)}.")
