"""Undoing a distortion of handwritten digits."""

from esncore.experiments.digits.experiment import EXPERIMENT
from esncore.experiments.digits.settings import Settings

run = EXPERIMENT.run
__all__ = ["EXPERIMENT", "Settings", "run"]
