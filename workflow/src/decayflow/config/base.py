"""What all parts of the schema share."""

import difflib
from collections.abc import Collection
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

T = TypeVar("T")


def as_number(value: Any) -> Any:
    """YAML reads 1e5 as text, and yes as a number."""
    if isinstance(value, bool):
        raise ValueError("must be a number")
    if isinstance(value, str):
        try:
            return float(value)
        except ValueError:
            return value
    return value


def unknown_key(key: str, valid: Collection[str], where: str) -> str:
    close = difflib.get_close_matches(key, valid, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return f"unknown key.{hint} Valid {where}: {', '.join(valid)}"


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Count = Annotated[int, BeforeValidator(as_number), Field(ge=0)]
PositiveCount = Annotated[int, BeforeValidator(as_number), Field(gt=0)]
Number = Annotated[float, BeforeValidator(as_number), Field(allow_inf_nan=False)]
NonNegative = Annotated[Number, Field(ge=0)]
Positive = Annotated[Number, Field(gt=0)]
# Names become folders, columns and wildcards.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
OneOrMore = Annotated[list[T], BeforeValidator(_as_list)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
