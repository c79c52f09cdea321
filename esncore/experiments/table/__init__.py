"""Association between two groups of columns of the user's own table."""

from esncore.experiments.table.experiment import EXPERIMENT
from esncore.experiments.table.settings import Settings

run = EXPERIMENT.run
__all__ = ["EXPERIMENT", "Settings", "run"]
