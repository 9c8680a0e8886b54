"""Digests of code and inputs, from which cache keys are made.

Code is read, never imported, so finding out that nothing has changed costs no import of torch.
"""

import ast
import hashlib
import inspect
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("assets", "data_contracts", "models", "resources")
# These shape every table, but import much that shapes none, so only their own text counts.
_FACTORY = (
    *(f"assets.factory.{name}" for name in ("asset_def", "decorators", "inputs")),
    *(f"assets.factory.{name}" for name in ("context", "cuts", "daily", "excerpt", "scoring", "summary")),
    *(f"resources.lake.{name}" for name in ("layout", "readings", "unit_days")),
    *("assets.promotion", "data_contracts.ingest.deduplicate", "models.fleet.inspections"),
)
_DISTRIBUTIONS = {
    "bs4": ["beautifulsoup4"],
    "PIL": ["pillow"],
    "sklearn": ["scikit-learn"],
    "xgboost": ["xgboost", "xgboost-cpu"],
    "yaml": ["pyyaml"],
}
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (?:\(([^)]*)\)|([\w ,]+))|import ([\w.]+(?: as \w+)?))", re.MULTILINE)
_DOTTED_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?:\.\w+)*")


def digest(*inputs: object) -> str:
    """A short digest of values and small frames."""
    texts = [item.to_csv() if isinstance(item, pd.DataFrame) else repr(item) for item in inputs]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


@cache
def code_version(*functions: Callable[..., Any]) -> str:
    """A digest of these asset functions, of the modules that they use at any remove, and of their libraries."""
    texts, names = [], set[str]()
    for function in functions:
        text, module = _source_with_helpers(function)
        texts.append(text)
        names.update(_used_names(text, _imports(module + text)))
    return digest(*texts, text_version(*_FACTORY), modules_version(*sorted(names)))


@cache
def modules_version(*names: str) -> str:
    """A digest of these modules, of those that they use at any remove, and of the versions of their libraries."""
    used = sorted(modules_used(names))
    return digest(*(_source_digest(name) if _is_ours(name) else library_version(name) for name in used))


def text_version(*modules: str) -> str:
    """A digest of these modules alone."""
    return digest(*map(_source_digest, modules))


def modules_used(names: Iterable[str]) -> set[str]:
    """Our modules and the libraries that hold these dotted names, or that those use in turn."""
    found, waiting = set[str](), set(map(_holder, names))
    while waiting := waiting - found - sys.stdlib_module_names:
        found |= waiting
        waiting = {used for name in waiting if _is_ours(name) for used in _uses(name)}
    return found


@cache
def library_version(name: str) -> str:
    """The installed version of the library that is imported under this name; empty if there is none."""
    for distribution in _DISTRIBUTIONS.get(name, [name]):
        try:
            return f"{name} {version(distribution)}"
        except PackageNotFoundError:
            continue
    return ""


@cache
def _uses(module: str) -> frozenset[str]:
    text = _source(module)
    imported = _imports(text)
    by_text = re.findall(r'import_module(?:\(|, )"(\w+)"', text)
    return frozenset(map(_holder, [*imported.values(), *by_text, *_used_names(text, imported)]))


def _imports(text: str) -> dict[str, str]:
    """The full dotted name of each name that a source imports."""
    found = {}
    for package, in_brackets, in_line, module in _IMPORT.findall(text):
        for item in filter(None, map(str.strip, (in_brackets or in_line or module).split(","))):
            name, _, alias = item.partition(" as ")
            found[alias or name] = f"{package}.{name}" if package else name
    return found


def _used_names(text: str, imported: dict[str, str]) -> Iterator[str]:
    """The full dotted names that a source uses. A room loads its modules on first use, so only these show which."""
    for dotted in set(_DOTTED_NAME.findall(text)):
        first, dot, rest = dotted.partition(".")
        if first in imported:
            yield imported[first] + dot + rest


def _source_with_helpers(function: Callable[..., Any]) -> tuple[str, str]:
    """A function's source without decorators, with the definitions beside it that it uses; and its module's."""
    module, definitions = _definitions(inspect.getfile(function))
    own = definitions.get(function.__qualname__) or textwrap.dedent(inspect.getsource(function))
    texts = [own]
    for text in texts:
        names = sorted({dotted.partition(".")[0] for dotted in _DOTTED_NAME.findall(text)} & definitions.keys())
        texts += [definitions[name] for name in names if definitions[name] not in texts]
    return "\n".join(texts), module


@cache
def _definitions(path: str) -> tuple[str, dict[str, str]]:
    """A file's source, and that of each name that it defines other than its family and its assets."""
    source, found = Path(path).read_text("utf-8"), {}
    lines = source.splitlines()
    for node in ast.parse(source).body:
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.decorator_list:
            found[node.name] = text
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not text.startswith("family ="):
            found |= dict.fromkeys(re.findall(r"\w+", text.partition("=")[0].partition(":")[0]), text)
    return source, found


@cache
def _holder(name: str) -> str:
    """The module of ours, or the library, that holds a dotted name."""
    if not _is_ours(name):
        return name.partition(".")[0]
    return name if _path(name).is_file() else _holder(name.rpartition(".")[0])


@cache
def _source(module: str) -> str:
    return _path(module).read_text("utf-8")


@cache
def _source_digest(module: str) -> str:
    return hashlib.sha256(_source(module).encode()).hexdigest()


def _path(module: str) -> Path:
    path = _ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _is_ours(name: str) -> bool:
    return name.partition(".")[0] in _PACKAGES
