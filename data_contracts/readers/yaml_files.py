"""YAML files that users write, read safely and validated against a pydantic model."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from data_contracts import size_limits
from data_contracts.errors import InputError, suggestion
from data_contracts.parsing.encoding import decode

Document = TypeVar("Document", bound=BaseModel)


class _LiteralLoader(yaml.CSafeLoader):
    """Keeps as text what YAML would turn into something else: `004417` is no octal number, and `NO` a name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key with braces needs quotes", problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_as_typed(self, node: yaml.ScalarNode) -> object:
        if node.value.lower() in ("true", "false"):
            return node.value.lower() == "true"
        for kind in (int, float):
            try:
                if str(kind(node.value)) == node.value:
                    return kind(node.value)
            except ValueError:
                continue
        return node.value


for _kind in ("bool", "int", "float", "timestamp", "value"):
    _LiteralLoader.add_constructor(f"tag:yaml.org,2002:{_kind}", _LiteralLoader.construct_as_typed)


def read_yaml(path: Path, shown_as: str) -> dict[str, Any]:
    """The keys of a YAML file."""
    try:
        size_limits.DOCUMENT.check(path.stat().st_size, shown_as)
        text = decode(path.read_bytes()).replace("\xa0", " ").expandtabs(2)
        _check_size(text, shown_as)
        content = yaml.load(text, _LiteralLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        raise InputError(
            f"{shown_as}, line {mark.line + 1 if mark else 1}: {error.problem}. "
            "Write each key once, as `key: value`, and put quotes around text that holds `*`, `{`, `%` or `: `."
        ) from error
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{shown_as} cannot be read: {error}") from error
    if not isinstance(content or {}, dict):
        raise InputError(f"{shown_as} must hold lines of the form `key: value`.")
    return {str(key): value for key, value in (content or {}).items() if value is not None}


def validate(model: type[Document], content: object, shown_as: str) -> Document:
    """`content` as an instance of `model`. Raises `InputError` with every invalid key."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = []
        for detail in error.errors():
            message = detail["msg"].removeprefix("Value error, ").rstrip(".") + "."
            if detail["type"] == "extra_forbidden":
                message = f"there is no such key. {suggestion(detail['loc'][-1], _keys_at(model, detail['loc'][:-1]))}"
            problems.append(f"{shown_as}, `{'.'.join(map(str, detail['loc']))}`: {message}")
        raise InputError(*problems) from error


def _check_size(text: str, shown_as: str) -> None:
    """Hold a document to the limits before it is built, since a few aliases can stand for billions of values."""
    values, sizes = 0, {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _LiteralLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = size_limits.VALUES.maximum  # An alias inside its own anchor has no end.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        size_limits.NESTING.check(len(opened), shown_as)
        size_limits.VALUES.check(values, shown_as)


def _keys_at(model: type[BaseModel], keys: Sequence[object]) -> list[str]:
    for key in keys:
        if field := model.model_fields.get(str(key)):
            model = next(_models_in(field.annotation), model)
    return list(model.model_fields)


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if arguments := get_args(annotation):
        for argument in arguments:
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
