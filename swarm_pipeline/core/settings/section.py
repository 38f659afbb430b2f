"""What every table of swarm.toml shares."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Fraction = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    """Refuses a misspelt key, since ignoring one could leave a limit unset."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
