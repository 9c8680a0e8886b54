"""The names under which the study's results are kept."""

PROPOSED = "PI-Transformer"
GROUPED, RANDOM = "by transformer", "random (the paper's)"
