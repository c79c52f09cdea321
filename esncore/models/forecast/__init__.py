"""Free-running prediction: `loop` is one closed loop, and `selection` chooses among them."""

from esncore.models.forecast.forecaster import Forecaster

__all__ = ["Forecaster"]
