"""The one way in which a method says that the data at hand cannot support it."""


class NotEnoughData(Exception):
    """A normal outcome, not a failure: the message tells the user what more would be needed."""
