import contextlib
import io
import os
import shutil
import socket
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

if "PYTEST_XDIST_WORKER" in os.environ:  # Workers that each take every core slow one another severalfold.
    os.environ.update(OMP_NUM_THREADS="1", NUMBA_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import hypothesis
import pandas as pd
import pytest
import yaml

from pipelines import cli

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The UI's tests take longest, so they start first and the other workers share the rest."""
    items.sort(key=lambda item: item.path.name != "test_ui.py")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class User:
    """Someone with a home folder and the command line, which is called in this process to save its imports."""

    def __init__(self, home):
        self.home = home

    def call(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with (
            mock.patch.object(sys, "argv", ["gridhealth", "--home", str(self.home), *map(str, arguments)]),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            pytest.raises(SystemExit) as ended,
        ):
            cli.main()
        code = ended.value.code
        if isinstance(code, str):
            return Outcome(1, out.getvalue(), err.getvalue() + code)
        return Outcome(code or 0, out.getvalue(), err.getvalue())

    def succeed(self, *arguments):
        outcome = self.call(*arguments)
        assert outcome.status == 0, outcome.err
        return outcome

    def run(self, *arguments):
        return self.succeed("run", "--profile", "smoke", *arguments)

    def sql(self, query):
        return pd.read_csv(io.StringIO(self.succeed("sql", query).out), dtype={"equipment_id": str})

    def table(self, name):
        return self.sql(f"from {name}")

    def campaign(self, name, files, **manifest):
        folder = self.home / "campaigns" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "campaign.yaml").write_text(yaml.safe_dump(manifest))
        for file, content in files.items():
            text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
            (folder / file).write_bytes(text.encode() if isinstance(text, str) else text)
        return folder


@pytest.fixture
def user(tmp_path):
    return User(tmp_path / "home")


@pytest.fixture(scope="module")
def module_user(tmp_path_factory):
    return User(tmp_path_factory.mktemp("module") / "home")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("GRIDHEALTH_TEST_DATA"):
        pytest.skip("GRIDHEALTH_TEST_DATA does not name the folder of public measurements")
    return Path(os.environ["GRIDHEALTH_TEST_DATA"])


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
