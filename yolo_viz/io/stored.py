"""The base of every model that is read from a file, a link or a request."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from yolo_viz import limits

Name = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
Index = Annotated[int, Field(ge=0)]
Pixels = Annotated[int, Field(ge=1, le=limits.IMAGE_SIDE)]
Number = Annotated[float, Field(ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]
Corners = tuple[Number, Number, Number, Number]


class Stored(BaseModel):
    """Immutable, and strict about misspelt fields and non-finite numbers."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
        coerce_numbers_to_str=True,
    )

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.model_validate({**dict(self), **changes})
