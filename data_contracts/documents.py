"""YAML files that users type, checked against a model."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from data_contracts.refusal import Refusal

Document = TypeVar("Document", bound=BaseModel)


def read_yaml(path: Path, shown_as: str) -> dict[str, Any]:
    """The keys of a YAML file."""
    try:
        content = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise Refusal(f"{shown_as} cannot be read: {error}") from error
    if not isinstance(content or {}, dict):
        raise Refusal(f"{shown_as} must hold lines of the form `key: value`.")
    return content or {}


def validated(model: type[Document], content: object, shown_as: str) -> Document:
    """`content` as `model`, or a refusal that lists every key at fault."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = [f"{shown_as}, `{'.'.join(map(str, e['loc']))}`: {e['msg']}." for e in error.errors()]
        raise Refusal(*problems) from error
