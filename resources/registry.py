"""Every trained model with its card, and which of them each family serves. Nothing is unpickled."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import AwareDatetime, BaseModel
from safetensors.numpy import load_file, save_file

from models.candidate import Candidate, Stored, learned_until
from resources import atomic

FORMAT = 1
# Fitted parts of scikit-learn's own estimators that skops does not trust by default.
_TRUSTED = ["sklearn.tree._tree.Tree"]


class Card(BaseModel, frozen=True):
    """What a model was trained on, how it scored, and against which baseline."""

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
    format: int = FORMAT


@dataclass(frozen=True)
class Registry:
    """One family's models: `vNNNN/` folders that never change, and `served.json`."""

    root: Path

    def versions(self) -> list[int]:
        """Every stored version, oldest first."""
        return sorted(int(folder.name[1:]) for folder in self.root.glob("v[0-9]*"))

    def add(self, candidate: Candidate, **facts: object) -> Card:
        """Store a candidate under the next version; `facts` fill the rest of its card."""
        losses = candidate.holdout[["loss", "baseline_loss"]].mean()
        card = Card.model_validate(
            {
                "version": max(self.versions(), default=0) + 1,
                "recipe": candidate.recipe,
                "loss": candidate.loss,
                "baseline": candidate.baseline,
                "scores": {**losses, **candidate.scores},
                **facts,
            }
        )
        model = candidate.model
        with atomic.aside(self._folder(card.version)) as draft:
            draft.mkdir()
            (draft / "card.json").write_text(card.model_dump_json(indent=2), encoding="utf-8")
            (draft / "settings.json").write_text(json.dumps(model.settings), encoding="utf-8")
            save_file(
                {name: np.array(a, order="C") for name, a in model.arrays.items()},
                draft / "arrays.safetensors",
            )
            if model.estimators:
                import skops.io

                skops.io.dump(dict(model.estimators), draft / "estimators.skops")
            candidate.holdout.to_parquet(draft / "holdout.parquet", index=False)
            learned_until(candidate.learned).to_parquet(draft / "learned.parquet", index=False)
        return card

    def card(self, version: int) -> Card:
        """A version's card."""
        return Card.model_validate_json((self._folder(version) / "card.json").read_bytes())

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

    def served(self) -> int | None:
        """The version that gives verdicts, if any."""
        pointer = self.root / "served.json"
        return json.loads(pointer.read_bytes())["version"] if pointer.exists() else None

    def serve(self, version: int | None) -> None:
        """Let a version give verdicts, or none."""
        atomic.write_text(self.root / "served.json", json.dumps({"version": version, "format": FORMAT}))

    def _folder(self, version: int) -> Path:
        return self.root / f"v{version:04}"
