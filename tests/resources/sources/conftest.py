import os
import re

import pytest

from data_contracts.errors import InputError
from resources.home import Home
from resources.sources import pulling


@pytest.fixture(autouse=True)
def only_our_servers(monkeypatch, tmp_path):
    """No proxy, agent, profile or key of whoever runs the tests, and no cloud's metadata address."""
    for name in list(os.environ):
        if re.match("(?i)AWS_|PG|FSSPEC_|SSH_AUTH|NETRC|.*_proxy$", name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("HOME", str(tmp_path))


class Puller:
    """Pulls into the campaign `plant`, without a night around it."""

    def __init__(self, user):
        self.user, self.folder = user, user.home / "campaigns" / "plant" / "pulled"

    def declare(self, **source):
        return self.user.campaign("plant", {}, family="top_oil", timezone="UTC", source=source)

    def pull(self):
        return pulling.pull(Home(self.user.home).campaigns.open("plant"), self.user.home / "lock")[:2]

    def failure(self):
        with pytest.raises(InputError) as raised:
            self.pull()
        return str(raised.value)

    def files(self):
        return sorted(path.relative_to(self.folder).as_posix() for path in self.folder.rglob("[!.]*.*"))


@pytest.fixture
def plant(user):
    return Puller(user)
