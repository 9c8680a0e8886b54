"""The model registry: every trained version with its card, and which were promoted. Nothing is unpickled."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from filelock import BaseFileLock, FileLock
from pydantic import AwareDatetime, BaseModel, Field, model_validator
from safetensors.numpy import load_file, save

from data_contracts.errors import InputError
from models.ml.artifact import MAIN, Candidate, ModelArtifact
from models.ml.promotion import learned_until
from resources.fs import atomic
from resources.fs.file_signature import file_digest

FORMAT = 1
# Fitted parts of scikit-learn's own estimators that skops does not trust by default.
_TRUSTED = ["sklearn.tree._tree.Tree"]
_WEIGHTS = ("estimators.skops", "arrays.safetensors")
_MODEL_FILES = ("settings.json", *_WEIGHTS)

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
        device: Where its training ran any networks; empty if the card does not say.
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
    device: str = ""
    format: int = FORMAT


class DeploymentState(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """Which of a family's versions were promoted, and why. It is stored as `service.json`.

    Attributes:
        promoted: The promoted versions. The last one serves, and a rollback returns to the one before.
        is_held: A rollback holds: no candidate is promoted until it is released.
        reasons: Why each version was promoted, or was not.
        broken: The error of each version that raised on later features.
        broken_files: What each broken version's files were like then. Once they are restored it may serve again.
        have_served: Every version that has been promoted, those that were rolled back included.
    """

    promoted: list[int] = Field(default=[], validation_alias="line", serialization_alias="line")
    is_held: bool = False
    reasons: dict[int, str] = {}
    broken: dict[int, str] = {}
    broken_files: dict[int, str] = {}
    have_served: set[int] = set()
    format: int = FORMAT

    @model_validator(mode="after")
    def _add_served(self) -> "DeploymentState":
        """Release 0.1.0 kept no `have_served`: it tells of a version that was rolled back only in its reason."""
        self.have_served |= {*self.promoted, *(v for v, why in self.reasons.items() if "was rolled back" in why)}
        return self


class DamagedRecord(InputError):
    """A file of the registry that cannot be read."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(f"{path} is damaged. `gridhealth run` sets it aside and goes on.")
        self.path = Path(path)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return DamagedRecord, (self.path,)


@dataclass(frozen=True)
class Registry:
    """The models of one output: `vNNNN/` folders that never change, and `service.json`.

    The registry of a family's main output holds that of each further one, in a folder named after it.
    """

    root: Path

    @property
    def state_file(self) -> Path:
        return self.root / "service.json"

    @property
    def state_copy(self) -> Path:
        """A second copy, because the deployment state cannot be computed again."""
        return self.root / "service.copy.json"

    def lock(self) -> BaseFileLock:
        """The lock under which one process at a time changes the registry."""
        return FileLock(self.root / ".lock")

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
        with self.lock():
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
        return read_record(ModelCard, self._folder(version) / "card.json")

    def load(self, version: int) -> ModelArtifact:
        """A version's model."""
        folder, estimators = self._folder(version), {}
        if (folder / "estimators.skops").exists():
            import skops.io

            estimators = skops.io.load(folder / "estimators.skops", trusted=_TRUSTED)
        settings = json.loads((folder / "settings.json").read_bytes())
        return ModelArtifact(settings, load_file(folder / "arrays.safetensors"), estimators)

    def verify(self, version: int, with_tables: bool) -> None:
        """Raise `DamagedRecord` if a version's card, or the footer of one of its tables, cannot be read."""
        self.card(version)
        for name in ("holdout.parquet", "learned.parquet") if with_tables else ():
            try:
                pq.read_metadata(self._folder(version) / name)
            except (FileNotFoundError, ValueError):
                raise DamagedRecord(self._folder(version) / name) from None

    def has_weights(self, version: int) -> bool:
        """Whether a version can still be loaded."""
        return (self._folder(version) / "arrays.safetensors").exists()

    def delete_weights(self, version: int) -> None:
        """Delete a version's model, and keep its card and its scores."""
        for name in _WEIGHTS:
            atomic.remove(self._folder(version) / name)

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
        """The deployment state. A version whose folder is gone is not promoted, nor a restored one broken."""
        state = self._stored_state()
        state.promoted = [version for version in state.promoted if self._folder(version).is_dir()]
        for version in [v for v, files in state.broken_files.items() if files != self._files_digest(v)]:
            del state.broken_files[version]
            state.broken.pop(version, None)
        return state

    def served(self) -> int | None:
        """The newest promoted version. `select_champion` says whether it may serve in a given run."""
        return next(reversed(self.deployment().promoted), None)

    @contextmanager
    def update_deployment(self) -> Iterator[DeploymentState]:
        """The deployment state, for one process at a time to change. It is saved when the block ends."""
        with self.lock():
            state = self.deployment()
            absent = [(place, v) for place, v in enumerate(self._stored_state().promoted) if v not in state.promoted]
            yield state
            for place, version in absent:  # So that it serves again if its folder is restored.
                state.promoted.insert(place, version)
            state.have_served |= set(state.promoted)
            state.broken_files = {version: self._files_digest(version) for version in state.broken}
            for path in (self.state_file, self.state_copy):
                atomic.write_text(path, state.model_dump_json(indent=2))

    def _stored_state(self) -> DeploymentState:
        return read_record(DeploymentState, self.state_file) if self.state_file.exists() else DeploymentState()

    def _files_digest(self, version: int) -> str:
        return "".join(file_digest(self._folder(version) / name) for name in _MODEL_FILES)

    def _folder(self, version: int) -> Path:
        return self.root / f"v{version:04}"


def read_record(model: type[Record], path: Path) -> Record:
    """A stored card or deployment state. Raises `DamagedRecord` if it is missing or cannot be read."""
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise InputError(f"{path} was written by a later gridhealth. Upgrade to read it.")
        return model.model_validate(content)
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        raise DamagedRecord(path) from None
