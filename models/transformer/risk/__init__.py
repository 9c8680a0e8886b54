"""The chance that a unit's gases escalate, learned without labels from the fleet's own history."""
