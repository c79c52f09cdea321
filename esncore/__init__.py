"""Reservoir computing: distortion-invariant features and hidden state association."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from esncore.association import HiddenStateAssociator as HiddenStateAssociator
    from esncore.gated import GatedReadout as GatedReadout
    from esncore.invariance import InvariantFeatures as InvariantFeatures
    from esncore.modular import ModularReservoir as ModularReservoir
    from esncore.reservoir import Reservoir as Reservoir
    from esncore.storage import load as load
    from esncore.storage import save as save

# Loaded on first use, so that the server can listen while scikit-learn and numba load.
_HOMES = {
    "GatedReadout": "esncore.gated",
    "HiddenStateAssociator": "esncore.association",
    "InvariantFeatures": "esncore.invariance",
    "ModularReservoir": "esncore.modular",
    "Reservoir": "esncore.reservoir",
    "load": "esncore.storage",
    "save": "esncore.storage",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'esncore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
