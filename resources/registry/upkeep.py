"""A registry's nightly upkeep: mending damaged records, and deleting the weights of candidates that never served."""

import time
from pathlib import Path

import pandas as pd

from resources.fs import atomic
from resources.registry.store import DamagedRecord, DeploymentState, Registry, read_record


def repair(registry: Registry) -> list[str]:
    """Set each damaged record aside, and restore `service.json` from its copy. Returns a message for each."""
    if not registry.root.is_dir():
        return []
    messages = []
    with registry.lock():
        if _is_damaged(state := registry.state_file):
            has_copy = registry.state_copy.exists() and not _is_damaged(registry.state_copy)
            aside = _set_aside(state)
            if has_copy:
                atomic.write_text(state, registry.state_copy.read_text(encoding="utf-8"))
            remedy = (
                "was restored from its copy" if has_copy else "starts anew, so the newest candidate is judged again"
            )
            messages.append(f"{state} was damaged, and {remedy}. The damaged file is now {aside.name}.")
        versions = registry.versions()
        for version in versions:
            try:
                registry.verify(version, with_tables=version in (versions[-1], registry.served()))
            except DamagedRecord as error:
                aside = _set_aside(error.path.parent)
                messages.append(
                    f"{error.path} is damaged, so that version was set aside as {aside.name}. "
                    f"Restore {error.path.parent.name} from a backup to have it back."
                )
    return messages


def prune(registry: Registry, before: pd.Timestamp) -> None:
    """Delete the weights of the candidates that were trained before this time and passed over. Their cards stay."""
    state = registry.deployment()
    for version in registry.versions():
        is_passed_over = version in state.reasons and version not in state.have_served
        if is_passed_over and registry.has_weights(version) and registry.card(version).trained_at < before:
            registry.delete_weights(version)


def _is_damaged(state_file: Path) -> bool:
    try:
        return state_file.exists() and not read_record(DeploymentState, state_file)
    except DamagedRecord:
        return True


def _set_aside(path: Path) -> Path:
    atomic.rename(path, aside := path.with_name(f"{path.name}.damaged-{time.time_ns()}"))
    return aside
