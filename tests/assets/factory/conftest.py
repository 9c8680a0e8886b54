import pytest

from data_contracts.readers import pieces
from resources.lake import layout
from tests.support.plant import Plant


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "MIN_BYTES", 400)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 6000)
    monkeypatch.setattr("data_contracts.readers.header_detection.HEAD_ROWS", 3)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(layout, "PART_ROWS", 60)
    monkeypatch.setattr(layout, "SMALL_ROWS", 25)


@pytest.fixture
def plant(user, small_parts):
    return Plant(user)
