"""Speech spectra and their MFCCs, in one network."""

from esncore.experiments.speech.experiment import EXPERIMENT
from esncore.experiments.speech.settings import Settings

run = EXPERIMENT.run
__all__ = ["EXPERIMENT", "Settings", "run"]
