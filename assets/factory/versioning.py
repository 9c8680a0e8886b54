"""Digests of code and inputs, from which cache keys are made."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from data_contracts.families import FAMILIES

_PACKAGES = Path(__file__).parents[2]
_LIBRARIES = ("lightgbm", "numpy", "optuna", "pandas", "scikit-learn", "scipy", "torch")


def digest(*inputs: object) -> str:
    """A short digest of values and small frames."""
    texts = [item.to_csv() if isinstance(item, pd.DataFrame) else repr(item) for item in inputs]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


@cache
def code_version(family: str) -> str:
    """A digest of the shared source, this family's source and the versions of the numerical libraries."""
    others = set(FAMILIES) - {family}
    return digest(
        *_library_versions(),
        *(text for path, text in _source_digests().items() if not others & {path.stem, *path.parts}),
    )


@cache
def _library_versions() -> list[str]:
    return [version(library) for library in _LIBRARIES]


@cache
def _source_digests() -> dict[Path, str]:
    """The digest of each source file, but for the report's, which shapes no table."""
    packages = ("assets", "data_contracts", "models", "resources")
    found = (path for package in packages for path in (_PACKAGES / package).rglob("*.py"))
    paths = sorted(path for path in found if not path.is_relative_to(_PACKAGES / "resources" / "report"))
    return {path.relative_to(_PACKAGES): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
