"""How far back a night must read to judge an arrester's new day."""

from models.assessment.rules import Reach

# For the cleaning: spikes, and the usual level that tells a unit to be de-energized.
CLEANING_DAYS, CLEANING_ROWS = 2, 25
# Far enough for a lifetime of surveys, and for a source that a monitor reads only once a week.
REACH = Reach(days=8, rows=100)
