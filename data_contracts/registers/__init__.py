"""`equipment.csv` and `events.csv`: what the user knows about the equipment, beside its readings."""
