"""Invariant features of the user's own series."""

from esncore.experiments.signal.experiment import EXPERIMENT
from esncore.experiments.signal.settings import Settings

run = EXPERIMENT.run
__all__ = ["EXPERIMENT", "Settings", "run"]
