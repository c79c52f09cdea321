"""Rewrites the tree of a saved model from each format version into the next."""

from collections.abc import Callable
from typing import Any

_ESTIMATORS_OF_VERSION_1 = (
    "GatedReadout",
    "HiddenStateAssociator",
    "InvariantFeatures",
    "ModularReservoir",
    "Reservoir",
)


def _record_fitted_params(tree: Any) -> Any:
    """From version 2, a fitted estimator holds the parameters that it was fitted with."""
    if isinstance(tree, list):
        return [_record_fitted_params(part) for part in tree]
    if not isinstance(tree, dict):
        return tree
    tree = {key: _record_fitted_params(part) for key, part in tree.items()}
    for kind, state in tree.items():
        if kind in _ESTIMATORS_OF_VERSION_1 and any(name.endswith("_") for name in state):
            parameters = [[name, value] for name, value in state.items() if not name.endswith("_")]
            state["fitted_params_"] = {"dict": parameters}
    return tree


# When what a class stores changes, raise `storage.VERSION` and add a function under the old number.
MIGRATIONS: dict[int, Callable[[Any], Any]] = {1: _record_fitted_params}
