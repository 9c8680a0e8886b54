"""What Dagster loads."""

import warnings
from datetime import timedelta

import dagster as dg

from pipelines import automation, graph
from resources.run_settings import RunSettings

# Dagster warns of a parameter that it passes itself, in every process that it starts.
warnings.filterwarnings("ignore", "Parameter `owners`")

# Only the fleet's assets are made every night; the others are rightly old while their inputs stand still.
_NIGHTLY = dg.FreshnessPolicy.time_window(fail_window=timedelta(hours=50), warn_window=timedelta(hours=26))

defs = dg.Definitions(
    assets=dg.map_asset_specs(
        lambda spec: spec.replace_attributes(freshness_policy=_NIGHTLY) if spec.group_name == "fleet" else spec,
        graph.all_assets(),
    ),
    jobs=[automation.nightly, automation.assess_changes],
    schedules=[automation.nightly_schedule()],
    sensors=[automation.campaign_folders],
    resources={"workspace": RunSettings()},
    # A process for each step costs seconds of imports; most steps take less than that.
    executor=dg.in_process_executor,
)
