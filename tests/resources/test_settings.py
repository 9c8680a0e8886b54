import pytest

from data_contracts.errors import InputError
from resources.settings import Settings


def read(folder, text):
    (folder / "settings.yaml").write_text(text)
    return Settings.read(folder)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("schedule: {cron: nightly}", "0 2"),
        ("schedule: {timezone: Mars}", "Europe/Berlin"),
        ("limits: {bushings: {}}", "bushings"),
        ("cluster: {postgres: 'postgresql://127.0.0.1/x'}", "dask"),
        ("workers: 0", "workers"),
        ("shedule: {}", "shedule"),
    ],
)
def test_a_slip_is_named(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


def test_an_empty_heading_is_the_default_and_one_address_needs_no_list(tmp_path):
    assert read(tmp_path, "schedule:\nlimits:\nnotify: json://127.0.0.1") == Settings(notify=["json://127.0.0.1"])
