"""The base of everything that is written in a recipe or stored in a checkpoint."""

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """An immutable record in which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
