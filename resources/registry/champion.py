"""Which version of a family's model serves, given the readings that a run can see."""

from typing import NamedTuple

from resources.lake.readings import ReadingsView
from resources.registry.store import ModelCard, Registry


class Champion(NamedTuple):
    """The newest promoted model that is not retired, broken, or trained on readings after `as_of`.

    Attributes:
        version: None if no model serves, and the rules alone give the verdicts.
        is_held: A rollback is in force.
        later: The newer promoted versions that were passed over for being trained on readings after `as_of`.
        note: Why the newest promoted version does not serve; empty if it does.
    """

    version: int | None
    is_held: bool
    later: list[int]
    note: str


def select_champion(registry: Registry, readings: ReadingsView) -> Champion:
    """The model that serves in this run. It writes nothing, so a backdated run changes no later one."""
    state = registry.deployment()
    serving, is_held, later, note = None, state.is_held, [], ""
    for version in reversed(state.promoted):
        card, error = registry.card(version), state.broken.get(version)
        if objection := (error and f"it no longer fits the features ({error})") or retirement_reason(card, readings):
            note = note or f"Version {version} is retired: {objection}."
            is_held = is_held and version != state.promoted[-1]
        elif trained_after_as_of(card, readings):
            note = note or f"Version {version} is set aside: it learned from readings that are hidden in this run."
            later.append(version)
        else:
            serving = version
        if serving or error:  # What is older than a broken version will not fit either.
            break
    return Champion(serving, is_held, later, note)


def retirement_reason(card: ModelCard, readings: ReadingsView) -> str | None:
    """Why a model must no longer serve: a campaign that it learned from has gone or changed. Else None."""
    campaigns = readings.all_campaigns
    for name in card.campaigns:
        if name not in campaigns or campaigns[name].use == "assess":
            return f"it learned from {name}, which has been withdrawn from training"
        if campaigns[name].origin != card.data_origin:
            return f"it learned from {card.data_origin} data, and this home holds {campaigns[name].origin} data"
    return None


def trained_after_as_of(card: ModelCard, readings: ReadingsView) -> bool:
    """Whether a model learned from readings later than the run's `as_of`."""
    return card.data_until is not None and card.data_until > readings.now
