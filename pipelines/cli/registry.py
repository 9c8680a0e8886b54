"""The `models` command: listing the registry, rolling back and releasing a rollback."""

import sys
from pathlib import Path

import pandas as pd
from rich.console import Console
from rich.table import Table

from data_contracts.errors import InputError
from data_contracts.families import FAMILIES, schema_of
from pipelines.cli.messages import log
from resources.home import Home
from resources.lake.readings import NEVER, ReadingsView
from resources.registry.champion import retirement_reason, select_champion
from resources.registry.store import Registry

_COLUMNS = [
    *("family", "version", "state", "trained_at", "profile", "loss", "baseline_loss", "data_origin"),
    *("seed", "measure", "baseline", "campaigns", "data_until", "recipe", "reason", "output", "device"),
]
_TERMINAL_COLUMNS = ["family", "output", *_COLUMNS[1:8]]


def show(folder: Path, families: list[str] | None) -> None:
    """Print every version: the main columns on a terminal, all of them as CSV elsewhere."""
    home = Home(folder)
    rows = [
        row
        for family in (schema_of(name, "--family").family for name in families or FAMILIES)
        for output in home.registry(family).outputs()
        for row in _version_rows(home, family, output)
    ]
    if not rows:
        log(f"{folder} holds no model yet. `gridhealth run` trains them.")
    if not sys.stdout.isatty():
        pd.DataFrame(rows, columns=_COLUMNS).to_csv(sys.stdout, index=False)
    elif rows:
        table = Table(*_TERMINAL_COLUMNS, box=None, pad_edge=False)
        for row in rows:
            cells = [row[name] for name in _TERMINAL_COLUMNS]
            style = "bold" if row["state"] in ("served", "held") else None
            table.add_row(*(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells), style=style)
        Console(markup=False, highlight=False).print(table)


def roll_back(folder: Path, family: str, output: str, to: int | None) -> None:
    """Serve the version before the served one, or the one named, and hold it against later candidates."""
    home = Home(folder)
    registry, readings = _registry(home, family, output), _readings(home, family)
    name, release = f"{family} {output}".strip(), f"release {family}" + f" --output {output}" * bool(output)
    if to is not None and to not in registry.versions():
        raise InputError(f"{name} has no version {to}. `gridhealth models list` shows those that it has.")
    if to is not None and not registry.has_weights(to):
        raise InputError(f"Version {to} cannot serve: its weights are gone. Those that never served are pruned.")
    if to is not None and (objection := retirement_reason(registry.card(to), readings)):
        raise InputError(f"Version {to} cannot serve: {objection}.")
    served = select_champion(registry, readings).version
    if to is None and served is None:
        raise InputError(f"{name} serves no model, so there is nothing to roll back.")
    today = f"{pd.Timestamp.now('UTC'):%Y-%m-%d}"
    with registry.update_deployment() as deployment:
        before = list(deployment.promoted)
        if to is None:
            deployment.promoted = before[: before.index(served or 0)]
        elif to in before:
            deployment.promoted = before[: before.index(to) + 1]
        else:
            deployment.promoted.append(to)
            deployment.reasons[to] = f"Version {to} was put in service by hand on {today}."
        deployment.broken.pop(to or 0, None)
        deployment.reasons |= {
            v: f"Version {v} was rolled back on {today}." for v in before if v not in deployment.promoted
        }
        deployment.is_held = True
    version = select_champion(registry, readings).version
    print(f"{name} now serves {f'version {version}' if version else 'no model'}.")
    log(f"That holds until `gridhealth models {release}`. The verdicts follow at the next run.")


def release(folder: Path, family: str, output: str) -> None:
    """End a rollback, so that candidates can be promoted again."""
    registry, name = _registry(Home(folder), family, output), f"{family} {output}".strip()
    if not registry.deployment().is_held:
        raise InputError(f"No rollback holds {name}.")
    with registry.update_deployment() as deployment:
        deployment.is_held = False
    print(f"{name} is released: the next candidate may replace the served model.")


def _registry(home: Home, family: str, output: str) -> Registry:
    main = home.registry(schema_of(family, "FAMILY").family)
    if output not in main.outputs():
        raise InputError(f"{family} has no model of {output!r}. `gridhealth models list` shows its outputs.")
    return main.of(output)


def _readings(home: Home, family: str) -> ReadingsView:
    return ReadingsView(home.lake, family, NEVER)


def _version_rows(home: Home, family: str, output: str) -> list[dict[str, object]]:
    registry, readings = home.registry(family).of(output), _readings(home, family)
    deployment, champion, rows = registry.deployment(), select_champion(registry, readings), []
    for card in map(registry.card, registry.versions()):
        objection = deployment.broken.get(card.version) or retirement_reason(card, readings)
        states = {
            "held" if champion.is_held else "served": card.version == champion.version,
            "retired": bool(objection),
            "earlier": card.version in deployment.promoted,
            "passed over": card.version in deployment.reasons,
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
                "reason": objection or deployment.reasons.get(card.version),
            }
        )
    return rows
