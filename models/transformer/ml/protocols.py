"""The names of the method and of the two splits, shared by training and the study."""

PROPOSED = "PI-Transformer"
GROUPED, RANDOM = "by transformer", "random (the paper's)"
