"""Which model may give verdicts on the readings at hand."""

from typing import NamedTuple

from resources.lake.readings import Published
from resources.registry.store import Card, Registry


class Standing(NamedTuple):
    """The last in line against which there is no objection.

    Attributes:
        version: None where the standards' rules stand alone.
        is_held: A rollback is in force.
        later: The versions ahead of it in line that learned from readings now hidden.
        note: Why the last in line does not serve; empty if it does.
    """

    version: int | None
    is_held: bool
    later: list[int]
    note: str


def standing(registry: Registry, published: Published) -> Standing:
    """Nothing is written, so a look into the past or a campaign that comes back leaves the line as it was."""
    service = registry.service()
    serving, is_held, later, note = None, service.is_held, [], ""
    for version in reversed(service.line):
        card, error = registry.card(version), service.broken.get(version)
        if fault := (error and f"it no longer fits the features ({error})") or retirement(card, published):
            note = note or f"Version {version} is retired: {fault}."
            is_held = is_held and version != service.line[-1]
        elif saw_hidden(card, published):
            note = note or f"Version {version} is set aside: it learned from readings that are hidden in this run."
            later.append(version)
        else:
            serving = version
        if serving or error:  # What is older than a broken version will not fit either.
            break
    return Standing(serving, is_held, later, note)


def retirement(card: Card, published: Published) -> str | None:
    """Why a model must not serve, if the data that it learned from no longer allows it."""
    facts = {name: tag.facts for name, tag in published.lake.tags(f"{card.family}/readings").items()}
    for name in card.campaigns:
        if name not in facts or facts[name]["use"] == "assess":
            return f"it learned from {name}, which has been withdrawn from training"
        if facts[name]["origin"] != card.data_origin:
            return f"it learned from {card.data_origin} data, and this home holds {facts[name]['origin']} data"
    return None


def saw_hidden(card: Card, published: Published) -> bool:
    """Whether a model knows readings from after the time that stands for now."""
    return card.data_until is not None and card.data_until > published.now
