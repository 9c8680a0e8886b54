"""The keys that only a bushing campaign's manifest has."""

from pydantic import Field

from data_contracts.schema.manifest import Column, Manifest


class BushingManifest(Manifest, frozen=True):
    """What a bushing campaign may say beside the usual keys.

    Attributes:
        defect: The defect that the bushings carry, where no column names it.
        holdout: Never learn from these bushings; score the study on them as unseen units.
        offline: Whether the rows are tests or laboratory samples, and no monitor's; by default their spacing tells.
        phases: Where a row holds a transformer's bushings side by side, the `columns` of each.
    """

    defect: str | None = None
    holdout: bool = False
    offline: bool | None = None
    phases: dict[str, dict[str, Column]] = Field(default_factory=dict)
