"""Describes the control for each kind of parameter; static/controls.js draws it."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from esncore.experiments.parameters import Choice, Names, Number, Parameter, Sketch, Switch

_LOG_MANTISSAS = [1, 1.1, 1.2, 1.3, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9]


@lru_cache(maxsize=256)
def stops(low: float, high: float, log: bool, integer: bool) -> tuple[float, ...]:
    """The round values at which a slider can rest; any other can be typed."""
    if high <= low:
        return (low,)
    if log:
        first = low or (1 if integer else high / 1e4)
        decades = range(math.floor(math.log10(first)), math.ceil(math.log10(high)) + 1)
        inner = [v for d in decades for m in _LOG_MANTISSAS if (v := m * 10**d) >= first]
    else:
        step = 10 ** math.ceil(math.log10((high - low) / 250))
        step = step / 2 if (high - low) / step < 50 else step
        inner = [step * i for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
    rounded = {round(v) if integer else float(f"{v:.6g}") for v in inner}
    return (low, *sorted(v for v in rounded if low < v < high), high)


def control(
    name: str, parameter: Parameter, *, high: float | None = None, names: Sequence[str] = ()
) -> dict[str, Any]:
    """`high` ends a slider early; `names` are what a `Names` parameter can pick from."""
    spec: dict[str, Any] = {"kind": "text"}
    match parameter:
        case Number(low=low, log=log, integer=integer):
            end = parameter.high if high is None else min(high, parameter.high)
            spec = {"kind": "stepper", "low": low, "high": parameter.high, "integer": integer}
            if name != "seed":
                spec |= {"kind": "slider", "stops": stops(low, end, log, integer)}
                spec["auto"] = parameter.auto
        case Choice(options=options):
            spec = {"kind": "choice", "options": list(options.items())}
        case Switch():
            spec = {"kind": "switch"}
        case Names():
            spec = {"kind": "names", "options": list(names)}
        case Sketch(max_points=max_points):
            spec = {"kind": "sketch", "maxPoints": max_points}
    words = {"label": parameter.label, "symbol": parameter.symbol, "help": parameter.help}
    return {"name": name, **words, **spec}


def button(
    label: str, help: str, sets: Mapping[str, Any], *, pressed: bool | None = None, **more: Any
) -> dict[str, Any]:
    """A button is nothing but the values that it sets."""
    return {"label": label, "help": help, "sets": dict(sets), "pressed": pressed, **more}


def toggle(name: str, switch: Switch, values: Mapping[str, Any]) -> dict[str, Any]:
    return button(switch.label, switch.help, {name: not values[name]}, pressed=values[name])
