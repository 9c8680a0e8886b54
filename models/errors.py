"""The exception by which a method says that the data cannot support it."""


class NotEnoughData(Exception):
    """A normal outcome, not a failure: the message tells the user what more would be needed."""
