"""Digests that say whether an asset would come out the same as it stands."""

import hashlib
from functools import cache
from pathlib import Path

import pandas as pd

from data_contracts.families import FAMILIES

_PACKAGES = Path(__file__).parent.parent


def digest(*inputs: object) -> str:
    """A short digest of values and small frames."""
    texts = [item.to_csv() if isinstance(item, pd.DataFrame) else repr(item) for item in inputs]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


@cache
def code_version(family: str) -> str:
    """A digest of the shared source and of this family's own."""
    others = set(FAMILIES) - {family}
    sources = sorted(
        path for name in ("assets", "data_contracts", "models") for path in (_PACKAGES / name).rglob("*.py")
    )
    return digest(*(path.read_bytes() for path in sources if not others & {path.stem, path.parent.name}))
