"""What every step shares: the workers that do its work, and failures without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import dagster as dg

from data_contracts.errors import InputError
from resources.run_settings import RunSettings
from resources.workers import Workers

# Held by whatever is using the machine's cores and its GPU: a night, or a training launched on its own.
CORES_LOCK = "cores"


@contextmanager
def step(run_settings: RunSettings, trains: bool = False) -> Iterator[Workers]:
    """The night's workers. A step that is launched on its own gets its own, and waits for its turn to train.

    An error that the user can mend becomes a failure that the UI shows as a message.
    """
    home = run_settings.home
    try:
        if lent := Workers.current():
            yield lent
            return
        turn = home.lock(CORES_LOCK) if trains else nullcontext()
        with turn, Workers(home.settings(), run_settings.profile).lend() as own:
            yield own
    except InputError as error:
        raise dg.Failure(str(error)) from None
