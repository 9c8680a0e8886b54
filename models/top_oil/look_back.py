"""How far back each table looks. Nothing older shapes its rows, so a night's cost does not grow with the history."""

# Three repeats a day apart show a sensor to be frozen. The winding forgets its load much sooner.
SENSOR_DAYS = 4
# For that long, or for this many readings, a measurement stands in the assessments and can confirm the next.
FINDING_ROWS = 8
# The week that is decomposed.
WINDOW_DAYS = 8
# The week that is judged, the three before it, and the days in which the thermal model forgets its start.
COOLING_DAYS = 36
# A unit's first three weeks, with a week to spare for an oil sensor that starts late.
BASELINE_DAYS = 28
STATE_DAYS = 28
# Six weeks forecast ETT as well as the whole history does.
FORECAST_DAYS = 42
MAX_TRAINING_DAYS, MIN_TRAINING_DAYS, MAX_TRAINING_HOURS = 731, 56, 1_000_000
