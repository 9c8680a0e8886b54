"""`models`: what the registry holds, and going back to an earlier version."""

import sys
from pathlib import Path

import pandas as pd
from rich.console import Console
from rich.table import Table

from data_contracts.errors import Refusal
from data_contracts.families import FAMILIES, schema_of
from pipelines.cli.messages import tell
from resources.home import Home
from resources.lake.readings import Published
from resources.registry.champion import retirement, standing

_COLUMNS = [
    *("family", "version", "state", "trained_at", "profile", "loss", "baseline_loss", "data_origin"),
    *("seed", "measure", "baseline", "campaigns", "data_until", "recipe", "reason"),
]
_ON_A_TERMINAL = _COLUMNS[:8]


def show(folder: Path, families: list[str] | None) -> None:
    """Print every version: the main columns on a terminal, all of them as CSV elsewhere."""
    home = Home(folder)
    rows = [row for name in families or FAMILIES for row in _rows(home, schema_of(name, "--family").family)]
    if not rows:
        tell(f"{folder} holds no model yet. `gridhealth run` trains them.")
    if not sys.stdout.isatty():
        pd.DataFrame(rows, columns=_COLUMNS).to_csv(sys.stdout, index=False)
    elif rows:
        table = Table(*_ON_A_TERMINAL, box=None, pad_edge=False)
        for row in rows:
            cells = [row[name] for name in _ON_A_TERMINAL]
            style = "bold" if row["state"] in ("served", "held") else None
            table.add_row(*(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells), style=style)
        Console(markup=False, highlight=False).print(table)


def roll_back(folder: Path, family: str, to: int | None) -> None:
    """Serve the version before the served one, or the one named, and hold it against later candidates."""
    home = Home(folder)
    registry, published = home.registry(schema_of(family, "FAMILY").family), _published(home, family)
    if to is not None and to not in registry.versions():
        raise Refusal(f"{family} has no version {to}. `gridhealth models list` shows those that it has.")
    if to is not None and (fault := retirement(registry.card(to), published)):
        raise Refusal(f"Version {to} cannot serve: {fault}.")
    served = standing(registry, published).version
    if to is None and served is None:
        raise Refusal(f"{family} serves no model, so there is nothing to roll back.")
    today = f"{published.now:%Y-%m-%d}"
    with registry.changing() as service:
        before = list(service.line)
        if to is None:
            service.line = before[: before.index(served or 0)]
        elif to in before:
            service.line = before[: before.index(to) + 1]
        else:
            service.line.append(to)
            service.reasons[to] = f"Version {to} was put in service by hand on {today}."
        service.broken.pop(to or 0, None)
        service.reasons |= {v: f"Version {v} was rolled back on {today}." for v in before if v not in service.line}
        service.is_held = True
    version = standing(registry, published).version
    print(f"{family} now serves {f'version {version}' if version else 'no model'}.")
    tell(f"That holds until `gridhealth models release {family}`. The verdicts follow at the next run.")


def release(folder: Path, family: str) -> None:
    """Let candidates compete again."""
    registry = Home(folder).registry(schema_of(family, "FAMILY").family)
    if not registry.service().is_held:
        raise Refusal(f"No rollback holds {family}.")
    with registry.changing() as service:
        service.is_held = False
    print(f"{family} is released: the next candidate may replace the served model.")


def _published(home: Home, family: str) -> Published:
    return Published(home.lake, family, pd.Timestamp.now("UTC"))


def _rows(home: Home, family: str) -> list[dict[str, object]]:
    registry, published = home.registry(family), _published(home, family)
    service, now, rows = registry.service(), standing(registry, published), []
    for card in map(registry.card, registry.versions()):
        fault = service.broken.get(card.version) or retirement(card, published)
        states = {
            "held" if now.is_held else "served": card.version == now.version,
            "retired": bool(fault),
            "earlier": card.version in service.line,
            "passed over": card.version in service.reasons,
            "waiting": True,
        }
        rows.append(
            card.model_dump()
            | {
                "state": next(state for state, applies in states.items() if applies),
                "trained_at": f"{card.trained_at:%Y-%m-%d %H:%M}",
                "measure": card.loss,
                "loss": card.scores["loss"],
                "baseline_loss": card.scores["baseline_loss"],
                "campaigns": "; ".join(card.campaigns),
                "reason": fault or service.reasons.get(card.version),
            }
        )
    return rows
