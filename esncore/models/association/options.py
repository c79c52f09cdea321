"""Checks the associator's parameters."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any


def check_number(
    name: str, value: Any, low: float, high: float = math.inf, *, whole: bool = False
) -> None:
    kind = Integral if whole else Real
    if not (isinstance(value, kind) and math.isfinite(value) and low <= float(value) <= high):
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}.")


def per_modality(
    name: str, value: Any, modalities: Sequence[str], default: Any, *, whole: bool = False
) -> dict[str, Any]:
    """One value for all, or a dict by modality whose gaps get `default`."""
    values = dict(value) if isinstance(value, Mapping) else dict.fromkeys(modalities, value)
    if unknown := [key for key in values if key not in modalities]:
        raise ValueError(
            f"{name} names {unknown[0]!r}, which is not a modality; use {listed(modalities)}."
        )
    for key, number in values.items():
        if number is not None:
            check_number(f"{name} of {key!r}", number, 1 if whole else 0, whole=whole)
    return {key: default if values.get(key) is None else values[key] for key in modalities}


def normalized_balance(balance: Any, modalities: Sequence[str], total: float) -> dict[str, float]:
    """Each modality's g, scaled to sum to `total`."""
    g = per_modality("balance", 1 if balance is None else balance, modalities, None)
    if absent := [name for name, value in g.items() if value is None]:
        raise ValueError(f"balance leaves out {absent[0]!r}; give every modality a share.")
    if not any(g.values()):
        raise ValueError("Every share in balance is 0; make at least one positive.")
    return {name: float(total * value / sum(g.values())) for name, value in g.items()}


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names))
