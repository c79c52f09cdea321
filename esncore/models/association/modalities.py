"""Reads the data and the parameters that are given by modality."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from esncore.models.sequences import Sequences, read_aligned


def read_modalities(modalities: Mapping[str, Any]) -> dict[str, Sequences]:
    if not isinstance(modalities, Mapping) or not modalities:
        raise ValueError('Give the modalities as a dict of arrays, such as {"image": images}.')
    return read_aligned(dict(modalities))


def by_modality(name: str, value: Any, modalities: Sequence[str], default: Any) -> dict[str, Any]:
    """The parameter `name`: one value for all, or a dict by modality whose gaps get `default`."""
    values = value if isinstance(value, Mapping) else dict.fromkeys(modalities, value)
    if unknown := [key for key in values if key not in modalities]:
        raise ValueError(
            f"{name} names {unknown[0]!r}, which is not a modality; use {listed(modalities)}."
        )
    return {key: default if values.get(key) is None else values[key] for key in modalities}


def normalized_balance(balance: Any, modalities: Sequence[str], total: float) -> dict[str, float]:
    """Each modality's g, scaled to sum to `total`."""
    g = by_modality("balance", 1 if balance is None else balance, modalities, None)
    if absent := [name for name, value in g.items() if value is None]:
        raise ValueError(f"balance leaves out {absent[0]!r}; give every modality a share.")
    if not any(g.values()):
        raise ValueError("Every share in balance is 0; make at least one positive.")
    return {name: float(total * value / sum(g.values())) for name, value in g.items()}


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))
