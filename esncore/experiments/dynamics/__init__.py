"""A reservoir with no task: its echo, stability and memory."""

from esncore.experiments.dynamics.experiment import EXPERIMENT
from esncore.experiments.dynamics.settings import Settings

run = EXPERIMENT.run
__all__ = ["EXPERIMENT", "Settings", "run"]
