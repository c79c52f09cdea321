"""Runs `work(item)` for many items on a Dask cluster, as `pool` does on this machine."""

import logging
from collections.abc import Callable, Sequence
from itertools import islice

from esncore.workers.pool import Batches, Item, Result

CONNECT_SECONDS = 10
_IN_FLIGHT = 2000


def on_cluster(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    address: str,
    if_fatal: Callable[[Item], Result],
) -> Batches[Result]:
    """The scheduler reruns what a lost worker had. `if_fatal` stands in if none survives it."""
    try:
        import distributed
    except ImportError:
        raise ValueError("A scheduler needs Dask; run: pip install distributed") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise ValueError(
            f"No Dask scheduler answers at {address}; check the address, and that it is running."
        ) from None

    # Dask logs a traceback for a lost scheduler, which the error below says in a sentence.
    with distributed.utils.silence_logging_cmgr(logging.CRITICAL), client:
        waiting = iter(items)
        running: dict[distributed.Future[Result], Item] = {}
        finished = distributed.as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for item in islice(waiting, count):
                # Closed over, as Dask would take dataclasses and tuples apart.
                future = client.submit(lambda item=item: work(item), pure=False)
                running[future] = item
                finished.add(future)

        submit(_IN_FLIGHT)
        for future in finished:
            item = running.pop(future)
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = if_fatal(item)
            except Exception as error:
                raise ValueError(
                    f"The cluster failed ({type(error).__name__}); check that it is up and that "
                    "its workers have esncore, then start again."
                ) from error
            yield [result]
            submit(1)
