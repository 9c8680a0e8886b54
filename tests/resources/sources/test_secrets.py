"""Secrets stand in the environment alone."""

import os
from unittest import mock
from urllib.parse import quote, quote_plus

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.errors import InputError
from data_contracts.schema.source import Source
from resources.sources import secrets
from resources.sources.request import require

_PUNCTUATION = st.text("@:/%?#&= '\"\\é", min_size=1, max_size=3)


@given(_PUNCTUATION, _PUNCTUATION)
def test_a_password_reaches_the_driver_as_it_is_and_is_masked_however_it_is_quoted(first, second):
    password = f"Zq7x{first}9wKv{second}Tr0ub"
    with mock.patch.dict(os.environ, PASSWORD=password, ADDRESS=f"postgresql://me:{password}@db/x"):
        address = "postgresql://me:${PASSWORD}@db/x"
        assert sa.make_url(secrets.expand_url(address)).password == password
        forms = [password, password.lower(), ascii(password), quote(password), quote_plus(password), password[5:]]
        for database in (address, "${ADDRESS}"):
            masked = secrets.mask(" ".join(forms), Source(database=database, query="SELECT 1")).lower()
            assert not any(part in masked for part in ("zq7x", "9wkv", "tr0ub"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"database": "postgresql://me:9wKv@db/x", "query": "SELECT 1"}, "holds a password"),
        ({"database": "mssql+pyodbc://db/x?PWD=9wKv", "query": "SELECT 1"}, "holds a password"),
        ({"url": "https://host/a.csv?api_key=9wKv"}, "holds a password or a token"),
        ({"url": "s3://b/", "options": {"secret": "9wKv"}}, "`secret` is a secret"),
        ({"url": "https://host/", "options": {"headers": {"Authorization": "Bearer 9wKv"}}}, "is a secret"),
        ({"url": "file:///data/"}, "must begin with"),
        ({"url": "s3://b/", "cursor": "time"}, "goes without"),
        ({"query": "SELECT 1"}, "give a `database`"),
        ({"database": "sqlite:///a", "query": "SELECT 1", "cursor": "t", "overlap": "3 months"}, "such as `6 hours`"),
        ({"urls": "s3://b/"}, "Did you mean `url`"),
    ],
)
def test_a_manifest_with_a_secret_or_a_slip_is_refused_without_quoting_it(plant, source, message):
    outcome = plant.user.call("check", plant.declare(**source))
    assert outcome.status == 1 and message in outcome.err and "9wKv" not in outcome.err


def test_a_missing_driver_names_its_extra():
    with pytest.raises(InputError, match=r'pip install "gridhealth\[s3\]"'):
        require("absent_driver", "s3")
