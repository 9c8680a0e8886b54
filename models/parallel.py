"""One `map` for independent pieces of work: the parts of a table, files, trials and seeds.

It is a plain loop unless the caller has lent it workers with `spread_by`, as a run of the pipeline does.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from models.progress import progress_bar

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

_mapper = ContextVar[Mapper | None]("mapper", default=None)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], task: str = "working", is_small: bool = False
) -> list[Result]:
    """The function's result for each item, in order.

    Args:
        function: May run in another process, and twice if that process dies. So it changes nothing that it closes
            over, and whatever it writes is safe to write again. What it raises is raised here.
        items: They are pickled, as are the function and its results.
        task: Names the progress bar.
        is_small: All of it takes a few seconds at most, less than it takes to start workers.

    Example:
        >>> parallel_map(abs, [-2, 1])
        [2, 1]
    """
    listed, mapper = list(items), _mapper.get()
    if mapper is None or is_small or len(listed) < 2:
        return [function(item) for item in progress_bar(listed, task)]
    return mapper(function, listed)


@contextmanager
def spread_by(mapper: Mapper | None) -> Iterator[None]:
    """Within the block, `parallel_map` hands its work to `mapper`; with None it does the work itself."""
    token = _mapper.set(mapper)
    try:
        yield
    finally:
        _mapper.reset(token)
