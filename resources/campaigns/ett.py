"""The public ETT data (Zhou et al. 2021, CC BY-ND 4.0): two years of two transformers."""

import hashlib
from collections.abc import Iterator
from urllib.request import urlopen

from data_contracts.errors import InputError
from resources.campaigns.folder import Campaigns

SOURCE = "https://raw.githubusercontent.com/zhouhaoyi/ETDataset/1d16c8f4f943005d613b5bc962e9eeb06058cf07/ETT-small"
SHA256 = {
    "ETTh1": "f18de3ad269cef59bb07b5438d79bb3042d3be49bdeecf01c1cd6d29695ee066",
    "ETTh2": "a3dc2c597b9218c7ce1cd55eb77b283fd459a1d09d753063f944967dd6b9218b",
}
_MAX_BYTES = 10_000_000


def manifest(name: str) -> dict[str, object]:
    """The manifest of one of the files."""
    return {
        "family": "top_oil",
        "timezone": "Asia/Shanghai",
        "equipment_id": name,
        "columns": {"time": "date", "top_oil_c": {"source": "OT", "unit": "degC"}},
        "covariates": ["HUFL", "HULL", "MUFL", "MULL", "LUFL", "LULL"],
    }


def fetch(campaigns: Campaigns, source: str = SOURCE) -> Iterator[str]:
    """Download each file that is not yet a campaign, add it as one, and yield its name."""
    for name, digest in SHA256.items():
        if name in campaigns.names():
            continue
        url = f"{source.rstrip('/')}/{name}.csv"
        try:
            with urlopen(url, timeout=60) as response:
                content = response.read(_MAX_BYTES)
        except (OSError, ValueError) as error:
            raise InputError(f"{url} cannot be fetched: {error}. Check the connection, or use --source.") from error
        if hashlib.sha256(content).hexdigest() != digest:
            raise InputError(f"{url} is not the published file: its SHA-256 differs. It was not added.")
        with campaigns.create(name, manifest(name)) as folder:
            (folder / f"{name}.csv").write_bytes(content)
        yield name
