"""The base of the values that are read from and written to JSON."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable, and refuses unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
