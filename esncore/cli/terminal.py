"""Shows the progress of long work in a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from esncore import progress


@contextmanager
def progress_bar(*, always: bool = False) -> Iterator[None]:
    """Unless `always`, it stays out of logs and pipes."""
    layout = "{percentage:3.0f}% |{bar:20}| {elapsed} {desc}"
    disable = False if always else None
    with tqdm(total=1, bar_format=layout, delay=1, leave=False, miniters=0, disable=disable) as bar:

        def hear(doing: str, fraction: float | None) -> None:
            if doing:
                bar.set_description_str(doing, refresh=False)
                bar.update((fraction or 0) - bar.n)

        with progress.listening(hear):
            yield
