"""Base models: snake_case in Python, camelCase on the wire."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import AliasGenerator, BaseModel, ConfigDict, create_model
from pydantic.alias_generators import to_camel

ModelT = TypeVar("ModelT", bound=BaseModel)

# The host's names for models, agents and releases are cut to this.
LONGEST_LABEL = 160
NAME_PATTERN = f"[A-Za-z0-9._:/@+=~-]{{1,{LONGEST_LABEL}}}"


class Input(BaseModel):
    # Built on first use, so that a function pays at start only for the models it needs.
    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=to_camel), frozen=True, defer_build=True
    )


class Output(BaseModel):
    model_config = ConfigDict(
        alias_generator=AliasGenerator(serialization_alias=to_camel),
        serialize_by_alias=True,
        frozen=True,
        defer_build=True,
    )


def is_none(value: object) -> bool:
    """For `Field(exclude_if=...)`, where the host omits a null."""
    return value is None


def with_fields(fields: Mapping[str, Any]) -> Callable[[type[ModelT]], type[ModelT]]:
    """Add fields that follow from declarations elsewhere, after the model's own."""

    def extend(model: type[ModelT]) -> type[ModelT]:
        return create_model(
            model.__name__,
            __base__=model,
            __module__=model.__module__,
            __doc__=model.__doc__,
            **fields,
        )

    return extend
