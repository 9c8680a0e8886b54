"""How much effort a run may spend. A profile changes budgets, never the code path."""

from enum import StrEnum


class Profile(StrEnum):
    """The key of each family's `BUDGETS`: `smoke` is for tests, `full` is the papers' own effort."""

    SMOKE = "smoke"
    QUICK = "quick"
    FULL = "full"
