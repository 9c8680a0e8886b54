"""The model registry: every trained version with its card, and which were promoted. Nothing is unpickled."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from filelock import FileLock
from pydantic import AwareDatetime, BaseModel, Field
from safetensors.numpy import load_file, save

from data_contracts.errors import InputError
from models.ml.artifact import MAIN, Candidate, ModelArtifact
from models.ml.promotion import learned_until
from resources.fs import atomic

FORMAT = 1
# Fitted parts of scikit-learn's own estimators that skops does not trust by default.
_TRUSTED = ["sklearn.tree._tree.Tree"]

Record = TypeVar("Record", bound=BaseModel)


class ModelCard(BaseModel, frozen=True, validate_by_name=True, serialize_by_alias=True):
    """What a model was trained on, how it scored, and against which baseline.

    Attributes:
        campaigns: Those that it learned from.
        held_out: The campaigns that only scored it.
        unused: The campaigns that it could have used and did not. None if the card does not tell these three
            apart; `campaigns` then lists them all.
        data_until: The newest reading that it learned from or was scored on; None if all were undated.
        is_backdated: It was trained as of a past time, with later readings hidden.
        cache_key: A digest of its code, rows and settings.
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
    is_backdated: bool = Field(default=False, validation_alias="is_look_back", serialization_alias="is_look_back")
    cache_key: str = Field(default="", validation_alias="data_stamp", serialization_alias="data_stamp")
    output: str = MAIN
    held_out: list[str] = []
    unused: list[str] | None = None
    objection: str = ""
    notes: list[str] = []
    format: int = FORMAT


class DeploymentState(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """Which of a family's versions were promoted, and why. It is stored as `service.json`.

    Attributes:
        promoted: The promoted versions. The last one serves, and a rollback returns to the one before.
        is_held: A rollback holds: no candidate is promoted until it is released.
        reasons: Why each version was promoted, or was not.
        broken: The error of each version that raised on later features.
    """

    promoted: list[int] = Field(default=[], validation_alias="line", serialization_alias="line")
    is_held: bool = False
    reasons: dict[int, str] = {}
    broken: dict[int, str] = {}
    format: int = FORMAT


@dataclass(frozen=True)
class Registry:
    """The models of one output: `vNNNN/` folders that never change, and `service.json`.

    The registry of a family's main output holds that of each further one, in a folder named after it.
    """

    root: Path

    def outputs(self) -> list[str]:
        """The main output, and each further one that has been trained."""
        return [MAIN, *sorted({folder.parent.name for folder in self.root.glob("[a-z]*/v[0-9]*")})]

    def of(self, output: str) -> "Registry":
        """The registry of one of `outputs`."""
        return Registry(self.root / output)

    def versions(self) -> list[int]:
        """Every stored version, oldest first."""
        return sorted(int(folder.name[1:]) for folder in self.root.glob("v[0-9]*") if folder.name[1:].isdigit())

    def add(self, candidate: Candidate, **facts: object) -> ModelCard:
        """Store a candidate under the next version; `facts` fill the rest of its card."""
        losses, model = candidate.holdout[["loss", "baseline_loss"]].mean(), candidate.model
        facts |= {name: getattr(candidate, name) for name in ("recipe", "loss", "baseline", "objection", "notes")}
        with FileLock(self.root / ".lock"):
            # The number of a version that a user has deleted is not given again.
            version = max([*self.versions(), *self.deployment().reasons], default=0) + 1
            card = ModelCard.model_validate({"version": version, "scores": {**losses, **candidate.scores}, **facts})
            with atomic.atomic_path(self._folder(version)) as temporary:
                temporary.mkdir()
                (temporary / "card.json").write_text(card.model_dump_json(indent=2), encoding="utf-8")
                (temporary / "settings.json").write_text(json.dumps(model.settings), encoding="utf-8")
                arrays = {name: np.array(array, order="C") for name, array in model.arrays.items()}
                (temporary / "arrays.safetensors").write_bytes(save(arrays))
                if model.estimators:
                    import skops.io

                    skops.io.dump(dict(model.estimators), temporary / "estimators.skops")
                    # An estimator that we would refuse to load fails its training, not a later night.
                    skops.io.load(temporary / "estimators.skops", trusted=_TRUSTED)
                candidate.holdout.to_parquet(temporary / "holdout.parquet", index=False)
                learned_until(candidate.learned).to_parquet(temporary / "learned.parquet", index=False)
                if candidate.shares is not None:
                    candidate.shares.to_parquet(temporary / "shares.parquet")
        return card

    def card(self, version: int) -> ModelCard:
        """A version's card."""
        return _read(ModelCard, self._folder(version) / "card.json")

    def load(self, version: int) -> ModelArtifact:
        """A version's model."""
        folder, estimators = self._folder(version), {}
        if (folder / "estimators.skops").exists():
            import skops.io

            estimators = skops.io.load(folder / "estimators.skops", trusted=_TRUSTED)
        settings = json.loads((folder / "settings.json").read_bytes())
        return ModelArtifact(settings, load_file(folder / "arrays.safetensors"), estimators)

    def holdout(self, version: int) -> pd.DataFrame:
        """The rows on which a version was scored, with its loss on each."""
        return pd.read_parquet(self._folder(version) / "holdout.parquet")

    def learned(self, version: int) -> pd.DataFrame:
        """The last time that a version learned from, for each equipment."""
        return pd.read_parquet(self._folder(version) / "learned.parquet")

    def shares(self, version: int) -> pd.DataFrame | None:
        """The weight of each member for each equipment, if the version is a blend."""
        path = self._folder(version) / "shares.parquet"
        return pd.read_parquet(path) if path.exists() else None

    def deployment(self) -> DeploymentState:
        """The deployment state, without any promoted version whose folder was deleted."""
        if not (self.root / "service.json").exists():
            return DeploymentState()
        state = _read(DeploymentState, self.root / "service.json")
        state.promoted = [version for version in state.promoted if self._folder(version).is_dir()]
        return state

    def served(self) -> int | None:
        """The newest promoted version. `select_champion` says whether it may serve in a given run."""
        return next(reversed(self.deployment().promoted), None)

    @contextmanager
    def update_deployment(self) -> Iterator[DeploymentState]:
        """The deployment state, for one process at a time to change. It is saved when the block ends."""
        with FileLock(self.root / ".lock"):
            yield (state := self.deployment())
            atomic.write_text(self.root / "service.json", state.model_dump_json(indent=2))

    def _folder(self, version: int) -> Path:
        return self.root / f"v{version:04}"


def _read(model: type[Record], path: Path) -> Record:
    content = json.loads(path.read_bytes())
    if content["format"] > FORMAT:
        raise InputError(f"{path} was written by a later gridhealth. Upgrade to read it.")
    return model.model_validate(content)
