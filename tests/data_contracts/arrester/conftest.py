import numpy as np
import pandas as pd
import pytest

from data_contracts.ingest import intake


class Field:
    """Someone who brings records of an arrester with 2.5 mA of capacitive current, and has them taken in."""

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def waves(resistive_ma=0.22, hz=50, rate_hz=20_000, seconds=0.06):
        time = np.arange(round(rate_hz * seconds)) / rate_hz
        angle = 2 * np.pi * hz * time + 0.4
        noise = np.random.default_rng(0).normal(0, 0.002, len(time))
        current = 2.5 * np.cos(angle) + resistive_ma * np.sin(angle) + noise
        return pd.DataFrame({"time_s": time, "current_ma": current, "voltage_kv": 900 * np.sin(angle)})

    def save(self, name, content):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return self.folder / name

    def intake(self, files, **manifest):
        for name, content in files.items():
            self.save(name, content)
        return intake.read_and_admit(
            intake.campaign_from_keys("c", self.folder, {"family": "arrester", "timezone": "UTC", **manifest})
        )


@pytest.fixture(scope="session")
def waves():
    return Field.waves


@pytest.fixture
def field(tmp_path):
    return Field(tmp_path)
