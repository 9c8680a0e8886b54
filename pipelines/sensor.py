"""The sensor that watches the campaign folders, the registers and the settings."""

import json
import time
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

import dagster as dg

from assets import sources
from assets.factory.versioning import digest
from pipelines import instance, partitions
from pipelines.automation import assess_changes
from resources.home import Home
from resources.run_settings import RunSettings

# The state of the files for which a run was launched. They count as handled only once such a run has succeeded.
_FILES_TAG = "gridhealth/files"
_INTERVAL_S = 10
# The wait after each failure in a row on the same files; the last one holds from then on.
_RETRY_WAITS_S = (0, 60, 300, 900, 3600)


@dg.sensor(job=assess_changes, minimum_interval_seconds=_INTERVAL_S, default_status=dg.DefaultSensorStatus.RUNNING)
def campaign_folders(context: dg.SensorEvaluationContext, workspace: RunSettings) -> dg.RunRequest | dg.SkipReason:
    """Starts a run when a campaign, a register or the settings change, and again if that run fails or is stopped."""
    home = workspace.home
    instance.fail_orphaned_runs(context.instance, home)
    partitions.sync(home, context.instance)
    settled, moving = _scan(context, home)
    runs = context.instance.get_run_records(dg.RunsFilter(job_name=assess_changes.name), len(_RETRY_WAITS_S))
    if runs and not runs[0].dagster_run.is_finished:
        return dg.SkipReason("A run is under way.")

    state = digest(sorted(settled.items()))
    tries = list(takewhile(lambda record: record.dagster_run.tags.get(_FILES_TAG) == state, runs))
    if not (settled or (runs and not moving)) or any(record.dagster_run.is_success for record in tries):
        return dg.SkipReason(f"Waiting for the files of {', '.join(moving)}." if moving else "Nothing has changed.")
    if tries and (wait_s := tries[0].update_timestamp.timestamp() + _RETRY_WAITS_S[len(tries) - 1] - time.time()) > 0:
        return dg.SkipReason(f"The last run did not succeed. It is tried again in {wait_s:.0f} s.")
    config = {"ops": {"night": {"config": {"train": False, "pull": False, "unsettled": moving}}}}
    return dg.RunRequest(run_config=config, tags={_FILES_TAG: state})


def _scan(context: dg.SensorEvaluationContext, home: Home) -> tuple[dict[str, str], list[str]]:
    """The digest of each campaign and file when it last stood still for a tick, and the names of those that move."""
    seen, settled = json.loads(context.cursor or "[{}, {}]")
    present = {name: _digest((home.campaigns.root / name).rglob("*")) for name in home.campaigns.names()}
    present |= {path.name: _digest([path]) for path in sources.watched_files(home) if path.exists()}
    moving = sorted(name for name in {*present, *seen} if present.get(name) != seen.get(name))
    settled = {name: settled[name] for name in moving if name in settled} | {
        name: present[name] for name in present if name not in moving
    }
    context.update_cursor(json.dumps([present, settled]))
    return settled, moving


def _digest(paths: Iterable[Path]) -> str:
    """A digest of sizes and times. The run goes by content, so a file that is only touched costs little."""
    try:
        states = {path: path.stat() for path in sorted(paths) if path.is_file()}
    except FileNotFoundError as vanished:
        return str(vanished)
    return digest([(str(path), state.st_size, state.st_mtime_ns, state.st_ctime_ns) for path, state in states.items()])
