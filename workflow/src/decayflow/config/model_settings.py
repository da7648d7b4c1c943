"""Checking a model's settings while the configuration is read, without importing the model."""

import difflib
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from decayflow.errors import InputError
from decayflow.models.settings import settings_class


@cache
def _hints(model: str) -> dict[str, Any]:
    try:
        hints = get_type_hints(settings_class(model))
    except InputError as error:
        raise ValueError(str(error)) from None
    return {name: hint for name, hint in hints.items() if not name.startswith("_")}


@cache
def _adapter(model: str, key: str) -> TypeAdapter[Any]:
    return TypeAdapter(_hints(model)[key])


def known_model(model: str) -> str:
    _hints(model)
    return model


def typed_value(model: str, key: str, value: Any) -> Any:
    """`value` in the type of the setting `key`, or a ValueError that says what is valid."""
    hints = _hints(model)
    if key not in hints:
        close = difflib.get_close_matches(key, hints, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise ValueError(f"{key}: unknown key.{hint} Valid for {model}: {', '.join(hints)}")
    if hints[key] in (int, float, int | None, float | None):
        if isinstance(value, bool):
            raise ValueError(f"{key}: should be a number, not {value}")
        value = _number_if_possible(value)
    try:
        return _adapter(model, key).validate_python(value)
    except ValidationError as error:
        expected = error.errors()[0]["msg"].removeprefix("Input ").split(", unable")[0]
        raise ValueError(f"{key}: {expected}, not {value!r}") from None


def _number_if_possible(value: Any) -> Any:
    """YAML reads 1e-3 as text."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def typed_settings(model: str, settings: dict[str, Any]) -> dict[str, Any]:
    return {key: typed_value(model, key, value) for key, value in settings.items()}
