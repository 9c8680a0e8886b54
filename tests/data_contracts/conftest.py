import itertools

import pytest
import yaml

from data_contracts.errors import InputError
from data_contracts.ingest import intake


@pytest.fixture(scope="session")
def admit(tmp_path_factory):
    """Take files, or one file's content, through the whole path as the campaign `lab`."""
    root, numbers = tmp_path_factory.mktemp("campaigns"), itertools.count()

    def admit(files, /, family="transformer", **manifest):
        folder = root / str(next(numbers)) / "lab"
        folder.mkdir(parents=True)
        (folder / "campaign.yaml").write_text(yaml.safe_dump({"family": family, **manifest}))
        for name, content in (files if isinstance(files, dict) else {"a.csv": files}).items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return intake.read_and_admit(intake.open_campaign(folder))

    return admit


@pytest.fixture(scope="session")
def refusal(admit):
    """The message with which files are refused."""

    def refusal(*files, **manifest):
        with pytest.raises(InputError) as refused:
            admit(*files, **manifest)
        return str(refused.value)

    return refusal
