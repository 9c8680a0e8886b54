"""What Dagster loads."""

import warnings

import dagster as dg

from pipelines import automation, jobs, sensor

# Dagster warns of a parameter that it passes itself, in every process that it starts.
warnings.filterwarnings("ignore", "Parameter `owners`")

defs = dg.Definitions.merge(
    jobs.asset_definitions(),
    dg.Definitions(
        jobs=[automation.nightly, automation.assess_changes],
        schedules=[automation.nightly_schedule()],
        sensors=[sensor.campaign_folders],
    ),
)
