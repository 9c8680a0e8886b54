"""`python -m pipelines` is the `gridhealth` command."""

from pipelines.cli import main

main()
