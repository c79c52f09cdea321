"""One run of a sweep."""

from dataclasses import dataclass, field, replace

from esncore import progress
from esncore.sweep.grid import Cell, Sweep


@dataclass(frozen=True)
class Outcome:
    """A run's metrics and the codes of its diagnoses, or the `error` that it ended in."""

    cell: Cell
    metrics: dict[str, float] = field(default_factory=dict)
    diagnoses: tuple[str, ...] = ()
    error: str = ""


def run_cell(sweep: Sweep, cell: Cell) -> Outcome:
    """The single run with the cell's settings. A failure is returned, so that the sweep goes on."""
    try:
        with progress.listening(None):
            result = sweep.experiment.run(replace(sweep.settings, **sweep.changes(*cell)))
    except Exception as error:
        is_plain = isinstance(error, ValueError) and str(error)
        message = str(error) if is_plain else f"{type(error).__name__}: {error}"
        return Outcome(cell, error=" ".join(message.split()))
    metrics = {name: float(value) for name, value in result.metrics.items()}
    return Outcome(cell, metrics, tuple(diagnosis.code for diagnosis in result.diagnoses))
