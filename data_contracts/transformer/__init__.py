"""What a laboratory's file holds beside the gases: oil tests, and the nameplate of the unit sampled."""
