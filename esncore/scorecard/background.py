"""The dashboard's one recomputation, which all visitors share, on the sweep's workers."""

import logging
import threading
from concurrent.futures import BrokenExecutor, CancelledError

from esncore import progress
from esncore.scorecard.card import Scorecard


def _compute() -> Scorecard:
    from esncore.scorecard.compute import compute  # loads the maths, so not on the page's path

    return compute(in_background=True)


class Recomputation:
    """`card` is the last one finished. It stays in memory; the saved file is never written."""

    def __init__(self) -> None:
        self.card: Scorecard | None = None
        self.error = ""
        self.doing, self.fraction = "", 0.0
        self._turn = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._turn.locked()

    def start(self) -> None:
        """Does nothing while one is under way."""
        if self._turn.acquire(blocking=False):
            self.error, self.doing, self.fraction = "", "Starting", 0.0
            threading.Thread(target=self._run, daemon=True).start()

    def _hear(self, doing: str, fraction: float | None) -> None:
        self.doing, self.fraction = doing, fraction or 0.0

    def _run(self) -> None:
        from joblib.externals.loky.process_executor import ShutdownExecutorError

        try:
            with progress.listening(self._hear):
                self.card = _compute()
        except (ShutdownExecutorError, CancelledError):
            pass  # the server is stopping
        except BrokenExecutor:
            self.error = "The worker stopped, perhaps for lack of memory; recompute to try again."
        except Exception:
            logging.getLogger(__name__).exception("The scorecard failed")
            self.error = "The scorecard could not be computed; `esncore reproduce` will say why."
        finally:
            self._turn.release()


SHARED = Recomputation()
