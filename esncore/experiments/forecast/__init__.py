"""A reservoir that runs on its own output."""

from esncore.experiments.forecast.experiment import EXPERIMENT
from esncore.experiments.forecast.settings import Settings

run = EXPERIMENT.run
__all__ = ["EXPERIMENT", "Settings", "run"]
