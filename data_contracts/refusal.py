"""A user's mistake, told with its place, its cause and its remedy."""


class Refusal(Exception):
    """Every problem found, one a line. It is shown as it is, never as a traceback."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems
