"""Checking a model's settings while the configuration is read, without importing the model."""

from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from decayflow.config.base import as_number, unknown_key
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
        raise ValueError(f"{key}: {unknown_key(key, hints, f'for {model}')}")
    if hints[key] in (int, float, int | None, float | None):
        try:
            value = as_number(value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}, not {value}") from None
    try:
        return _adapter(model, key).validate_python(value)
    except ValidationError as error:
        expected = error.errors()[0]["msg"].removeprefix("Input ").split(", unable")[0]
        raise ValueError(f"{key}: {expected}, not {value!r}") from None


def typed_settings(model: str, settings: dict[str, Any]) -> dict[str, Any]:
    return {key: typed_value(model, key, value) for key, value in settings.items()}
