"""Recovering a sine from a drifting offset or gain."""

from esncore.experiments.sine.experiment import EXPERIMENT
from esncore.experiments.sine.settings import Settings

run = EXPERIMENT.run
__all__ = ["EXPERIMENT", "Settings", "run"]
