"""The numbers above the plots: this run, the pinned one, and their spread over seeds."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from esncore.experiments.experiment import Experiment, Result
from esncore.experiments.parameters import Names


def number_text(value: float) -> str:
    if not math.isfinite(value):
        return "–"
    text = f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:#.3g}"
    return text.replace("-", "−")


def readings(
    experiment: Experiment[Any],
    metrics: Sequence[str],
    published: Mapping[str, Any],
    *,
    with_seeds: bool = False,
) -> dict[str, Any]:
    result, pinned = published.get("result"), published.get("pinned")
    if result is None or not isinstance(result.settings, experiment.settings_type):
        return {}
    spreads = published.get("spreads", {}) if with_seeds else {}

    def over_seeds(run: Result[Any], name: str) -> str:
        if not (spread := spreads.get(run.settings, {}).get(name)):
            return ""
        median, low, high = map(number_text, (spread.median, spread.low, spread.high))
        return f"median {median} ({low} to {high})"

    def details(name: str) -> list[str]:
        lines = [over_seeds(result, name)]
        if pinned and name in pinned.metrics:
            lines.append(f"A: {over_seeds(pinned, name) or number_text(pinned.metrics[name])}")
        return [line for line in lines if line]

    tiles = [
        {
            "name": name,
            "label": experiment.metrics[name].label,
            "help": experiment.metrics[name].help,
            "value": number_text(result.metrics[name]),
            "details": details(name),
        }
        for name in metrics
        if name in result.metrics
    ]
    return {"metrics": tiles, "comparison": _differences(pinned, result) if pinned else ""}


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
