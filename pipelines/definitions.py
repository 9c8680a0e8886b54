"""What Dagster loads."""

import dagster as dg

from assets import fleet
from assets.families import FAMILIES
from resources.workspace import Workspace

defs = dg.Definitions(
    assets=[*(asset for family in FAMILIES.values() for asset in family.assets), *fleet.ASSETS],
    resources={"workspace": Workspace()},
    # A process for each step costs seconds of imports; most steps take less than that.
    executor=dg.in_process_executor,
)
