"""A family's page of models: for each output, the version that serves, its evidence and the other versions.

All that the page says is read from the registry, so that it cannot differ from what was trained.
"""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from models.evaluation.bootstrap import Estimate, mean_interval
from models.ml.artifact import MAIN, asset_name, output_of
from models.ml.promotion import is_unseen
from resources.home import Home
from resources.registry.store import ModelCard, Registry
from resources.report import formatting
from resources.report.views import tables

_LISTED_VERSIONS, _LISTED_SHARES = 30, 20
_TITLES = {MAIN: "Model", "network": "Fault by the network"}


@dataclass(frozen=True)
class Output:
    """One thing that a family may serve a model for.

    Attributes:
        served: The version that served in the last run.
        decision: That run's account of why.
    """

    name: str
    registry: Registry
    served: int | None
    decision: str

    @property
    def title(self) -> str:
        return _TITLES.get(self.name) or formatting.heading(self.name)

    @cached_property
    def card(self) -> ModelCard | None:
        """The card of the served version; failing that, of the newest candidate."""
        version = self.served or max(self.registry.versions(), default=None)
        return self.registry.card(version) if version else None

    @property
    def state(self) -> object:
        """A value that changes whenever the output's part of the page does."""
        return self.name, self.served, self.decision, self.card, self.registry.versions(), self.registry.deployment()

    def facts(self) -> dict[str, object]:
        """What the page shows of `card`."""
        card, registry = self.card, self.registry
        if card is None:
            return {"output": self, "card": None}
        holdout, learned = registry.holdout(card.version), registry.learned(card.version)
        holdout = holdout.dropna(subset=["loss", "baseline_loss"])
        reason = registry.deployment().reasons.get(card.version, "")
        return {
            "output": self,
            "card": card,
            "promotion": reason if self.served and reason not in self.decision else "",
            "losses": _losses(holdout, card),
            "held_out": len(holdout),
            "held_out_equipment": holdout["equipment_id"].nunique(),
            "refitted": int((~is_unseen(holdout, learned)).sum()),
            "learned": learned,
            "shares": _shares(registry.shares(card.version)),
            "scores": _further_scores(card),
            "versions": self._versions(card),
        }

    def _versions(self, shown: ModelCard) -> tables.Table | None:
        versions, reasons = self.registry.versions()[-_LISTED_VERSIONS:], self.registry.deployment().reasons
        rows = [
            (
                f"{card.version}{' (served)' * (card.version == self.served)}",
                *(card.trained_at, card.data_origin, card.profile),
                *(card.scores.get("loss"), card.scores.get("baseline_loss"), reasons.get(card.version)),
            )
            for card in map(self.registry.card, sorted({*versions, shown.version}, reverse=True))
        ]
        return tables.from_rows(["Version", "Trained", "Data", "Profile", "Loss", "Baseline's loss", "Decision"], rows)


def outputs(home: Home, family: str) -> list[Output]:
    """The family's main output, and each further one that has been trained or decided on."""
    main, found = home.registry(family), []
    decided = sorted(filter(None, (output_of(table.name, "model") for table in home.lake.root.glob(f"{family}/*"))))
    for name in dict.fromkeys([*main.outputs(), *decided]):
        registry, rows = main.of(name), home.lake.read(f"{family}/{asset_name(name, 'model')}").to_dict("records")
        row = rows[0] if rows else {}
        served = next((version for version in registry.versions() if version == row.get("served_version")), None)
        found.append(Output(name, registry, served, row.get("reason", "")))
    return found


def _losses(holdout: pd.DataFrame, card: ModelCard) -> dict[str, Estimate]:
    columns = {f"Version {card.version}": "loss", f"Baseline: {card.baseline}": "baseline_loss"}
    return {name: mean_interval(holdout[column], holdout["equipment_id"]) for name, column in columns.items()}


def _shares(shares: pd.DataFrame | None) -> tables.Table | None:
    """The weight of each member of a blend: its mean, and then for the first few pieces of equipment."""
    if shares is None:
        return None
    rows = list(shares.fillna(0).head(_LISTED_SHARES).iterrows())
    if len(shares) > 1:
        rows.insert(0, (f"Mean of all {len(shares):,}", shares.fillna(0).mean()))
    headings = ["Equipment", *(f"{formatting.heading(member)} (%)" for member in shares.columns)]
    return tables.from_rows(headings, [(name, *(100 * weights.astype(float)).round(1)) for name, weights in rows])


def _further_scores(card: ModelCard) -> list[tuple[str, str, str]]:
    """The heading, value and interval of each score beside the two losses."""
    scores = tables.from_frame(pd.DataFrame([card.scores]).drop(columns=["loss", "baseline_loss"], errors="ignore"))
    return [(column.heading, *cell) for row in scores.rows for column, cell in zip(scores.columns, row, strict=True)]
