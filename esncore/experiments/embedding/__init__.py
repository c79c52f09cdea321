"""Handwritten digits and their places on a map, in one network."""

from esncore.experiments.embedding.experiment import EXPERIMENT
from esncore.experiments.embedding.settings import Settings

run = EXPERIMENT.run
__all__ = ["EXPERIMENT", "Settings", "run"]
