"""Reservoir computing: distortion-invariant features and hidden state association."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from esncore.models.association import HiddenStateAssociator as HiddenStateAssociator
    from esncore.models.cascade import Cascade as Cascade
    from esncore.models.forecast import Forecaster as Forecaster
    from esncore.models.gated import GatedReadout as GatedReadout
    from esncore.models.invariance import InvariantFeatures as InvariantFeatures
    from esncore.models.modular import ModularReservoir as ModularReservoir
    from esncore.models.reservoir import Reservoir as Reservoir
    from esncore.models.storage import load as load
    from esncore.models.storage import save as save
    from esncore.notebook import show as show

# Loaded on first use, so that the server can listen while scikit-learn and numba load.
_HOMES = {
    "Cascade": "esncore.models.cascade",
    "Forecaster": "esncore.models.forecast",
    "GatedReadout": "esncore.models.gated",
    "HiddenStateAssociator": "esncore.models.association",
    "InvariantFeatures": "esncore.models.invariance",
    "ModularReservoir": "esncore.models.modular",
    "Reservoir": "esncore.models.reservoir",
    "load": "esncore.models.storage",
    "save": "esncore.models.storage",
    "show": "esncore.notebook",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'esncore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
