"""The numbers above the plots: this run, the pinned one, and their spread over seeds."""

import math
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from esncore.experiments.experiment import Result
from esncore.experiments.parameters import Names


def number_text(value: float) -> str:
    if not math.isfinite(value):
        return "–"
    text = f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:#.3g}"
    return text.replace("-", "−")


def readings(
    names: Sequence[str],
    helps: Mapping[str, str],
    results: Sequence[Result[Any]],
    over_seeds: Sequence[Sequence[dict[str, float]]] = (),
) -> dict[str, Any]:
    """`results` is the run and any pinned one. `over_seeds` has each one's metrics by seed."""
    result, *pinned = results

    def spread(name: str, run: int) -> str:
        values = [metrics[name] for metrics in over_seeds[run]]
        middle, low, high = (number_text(of(values)) for of in (median, min, max))
        return f"median {middle} ({low} to {high})"

    def details(name: str) -> list[str]:
        lines = [spread(name, 0)] if over_seeds else []
        if pinned and name in (of_a := pinned[0].metrics):
            lines.append(f"A: {spread(name, 1) if over_seeds else number_text(of_a[name])}")
        return lines

    tiles = [
        {
            "name": name,
            "label": result.experiment.metrics[name].label,
            "help": helps.get(name, result.experiment.metrics[name].help),
            "value": number_text(result.metrics[name]),
            "details": details(name),
        }
        for name in names
        if name in result.metrics
    ]
    return {"tiles": tiles, "comparison": _differences(pinned[0], result) if pinned else ""}


def _differences(pinned: Result[Any], result: Result[Any]) -> str:
    changes = []
    for name, parameter in result.settings.parameters().items():
        pair = getattr(pinned.settings, name), getattr(result.settings, name)
        if pair[0] != pair[1]:
            text = ", ".join if isinstance(parameter, Names) else parameter.to_text
            changes.append(f"{parameter.label} {text(pair[0])} → {text(pair[1])}")
    if not changes:
        return "Pinned as A. Change a setting to see B against it."
    return f"From A to B: {'; '.join(changes)}."
