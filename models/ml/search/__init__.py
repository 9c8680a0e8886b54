"""One search driver; each search method of the papers is an Optuna sampler beside it."""
