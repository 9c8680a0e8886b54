"""Every trained model with its card, and which of them each family serves. Nothing is unpickled."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from filelock import FileLock
from pydantic import AwareDatetime, BaseModel
from safetensors.numpy import load_file, save

from data_contracts.errors import Refusal
from models.ml.artifact import Candidate, Stored
from models.ml.promotion import learned_until
from resources.fs import atomic

FORMAT = 1
# Fitted parts of scikit-learn's own estimators that skops does not trust by default.
_TRUSTED = ["sklearn.tree._tree.Tree"]

Record = TypeVar("Record", bound=BaseModel)


class Card(BaseModel, frozen=True):
    """What a model was trained on, how it scored, and against which baseline.

    Attributes:
        data_until: The newest reading that it learned from or was scored on; None if all were undated.
        is_look_back: It was trained as of a past time, with later readings hidden.
        data_stamp: A digest of its code, rows and settings.
    """

    family: str
    version: int
    trained_at: AwareDatetime
    recipe: str
    campaigns: list[str]
    data_origin: str
    profile: str
    seed: int
    code_version: str
    loss: str
    baseline: str
    scores: dict[str, float | None]
    data_until: AwareDatetime | None = None
    is_look_back: bool = False
    data_stamp: str = ""
    format: int = FORMAT


class Service(BaseModel):
    """Which versions have earned the right to give verdicts.

    Attributes:
        line: The promoted versions. The last one serves, and a rollback returns to the one before.
        is_held: A rollback holds: no candidate is promoted until it is released.
        reasons: Why each version was promoted, or was not.
        broken: The error of each version that raised on later features.
    """

    line: list[int] = []
    is_held: bool = False
    reasons: dict[int, str] = {}
    broken: dict[int, str] = {}
    format: int = FORMAT


@dataclass(frozen=True)
class Registry:
    """One family's models: `vNNNN/` folders that never change, and `service.json`."""

    root: Path

    def versions(self) -> list[int]:
        """Every stored version, oldest first."""
        return sorted(int(folder.name[1:]) for folder in self.root.glob("v[0-9]*") if folder.name[1:].isdigit())

    def add(self, candidate: Candidate, **facts: object) -> Card:
        """Store a candidate under the next version; `facts` fill the rest of its card."""
        losses, model = candidate.holdout[["loss", "baseline_loss"]].mean(), candidate.model
        facts |= {"recipe": candidate.recipe, "loss": candidate.loss, "baseline": candidate.baseline}
        with FileLock(self.root / ".lock"):
            # The number of a version that a user has deleted is not given again.
            version = max([*self.versions(), *self.service().reasons], default=0) + 1
            card = Card.model_validate({"version": version, "scores": {**losses, **candidate.scores}, **facts})
            with atomic.aside(self._folder(version)) as draft:
                draft.mkdir()
                (draft / "card.json").write_text(card.model_dump_json(indent=2), encoding="utf-8")
                (draft / "settings.json").write_text(json.dumps(model.settings), encoding="utf-8")
                arrays = {name: np.array(array, order="C") for name, array in model.arrays.items()}
                (draft / "arrays.safetensors").write_bytes(save(arrays))
                if model.estimators:
                    import skops.io

                    skops.io.dump(dict(model.estimators), draft / "estimators.skops")
                    # An estimator that we would refuse to load fails its training, not a later night.
                    skops.io.load(draft / "estimators.skops", trusted=_TRUSTED)
                candidate.holdout.to_parquet(draft / "holdout.parquet", index=False)
                learned_until(candidate.learned).to_parquet(draft / "learned.parquet", index=False)
        return card

    def card(self, version: int) -> Card:
        """A version's card."""
        return _read(Card, self._folder(version) / "card.json")

    def load(self, version: int) -> Stored:
        """A version's model."""
        folder, estimators = self._folder(version), {}
        if (folder / "estimators.skops").exists():
            import skops.io

            estimators = skops.io.load(folder / "estimators.skops", trusted=_TRUSTED)
        settings = json.loads((folder / "settings.json").read_bytes())
        return Stored(settings, load_file(folder / "arrays.safetensors"), estimators)

    def holdout(self, version: int) -> pd.DataFrame:
        """The rows on which a version was scored, with its loss on each."""
        return pd.read_parquet(self._folder(version) / "holdout.parquet")

    def learned(self, version: int) -> pd.DataFrame:
        """The last time that a version learned from, for each equipment."""
        return pd.read_parquet(self._folder(version) / "learned.parquet")

    def service(self) -> Service:
        """The state of service. A version whose folder was deleted has left the line."""
        if not (self.root / "service.json").exists():
            return Service()
        service = _read(Service, self.root / "service.json")
        service.line = [version for version in service.line if self._folder(version).is_dir()]
        return service

    def served(self) -> int | None:
        """The last in line. `resources.standing` says whether it may give verdicts on the data at hand."""
        return next(reversed(self.service().line), None)

    @contextmanager
    def changing(self) -> Iterator[Service]:
        """The state of service, to be changed by one process at a time and saved in one step."""
        with FileLock(self.root / ".lock"):
            yield (service := self.service())
            atomic.write_text(self.root / "service.json", service.model_dump_json(indent=2))

    def _folder(self, version: int) -> Path:
        return self.root / f"v{version:04}"


def _read(model: type[Record], path: Path) -> Record:
    content = json.loads(path.read_bytes())
    if content["format"] > FORMAT:
        raise Refusal(f"{path} was written by a later gridhealth. Upgrade to read it.")
    return model.model_validate(content)
