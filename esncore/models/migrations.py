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


def _record_fitted_params(kind: str, state: dict[str, Any]) -> None:
    """From version 2, a fitted estimator holds the parameters that it was fitted with."""
    if kind in _ESTIMATORS_OF_VERSION_1 and any(name.endswith("_") for name in state):
        parameters = [[name, value] for name, value in state.items() if not name.endswith("_")]
        state["fitted_params_"] = {"dict": parameters}


def _add_population_codes(kind: str, state: dict[str, Any]) -> None:
    """From version 3, an associator may have population codes and factored input weights."""
    if kind == "AssociatorNetwork":
        state |= {"codes": {"dict": []}, "factors": {"dict": []}}
    if kind == "HiddenStateAssociator":
        state["population_code"] = None
        if "fitted_params_" in state:
            state["fitted_params_"]["dict"].append(["population_code", None])
            state |= {"codes_": {"dict": []}, "unit_factors_": {"dict": []}}


def _for_each_object(*changes: Callable[[str, dict[str, Any]], None]) -> Callable[[Any], Any]:
    """A migration that lets each change rewrite each object's state, given its class's name."""

    def migrate(tree: Any) -> Any:
        if isinstance(tree, list):
            return [migrate(part) for part in tree]
        if not isinstance(tree, dict):
            return tree
        tree = {key: migrate(part) for key, part in tree.items()}
        for kind, state in tree.items():
            for change in changes:
                change(kind, state)
        return tree

    return migrate


# When what a class stores changes, raise `storage.VERSION` and add a function under the old number.
MIGRATIONS: dict[int, Callable[[Any], Any]] = {
    1: _for_each_object(_record_fitted_params),
    2: _for_each_object(_add_population_codes),
}
