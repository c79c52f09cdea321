"""Describes the control for each kind of parameter; static/controls.js draws it."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from esncore.board.links import Form
from esncore.board.uploads import Upload, references
from esncore.data.readers.source import MAX_BYTES
from esncore.experiments.parameters import Choice, Names, Number, Parameter, Sketch, Switch
from esncore.figures.plot import in_use_key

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
    """`high` ends a slider early; `names` are what the data offers, such as its columns."""
    spec: dict[str, Any] = {"kind": "text"}
    if names:
        spec = {"kind": "choice", "options": [("", "Automatic"), *((each, each) for each in names)]}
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
        case Upload(extensions=extensions):
            spec = {"kind": "file", "extensions": extensions, "maxBytes": MAX_BYTES}
        case Sketch(max_points=max_points):
            spec = {"kind": "sketch", "maxPoints": max_points}
    words = {"label": parameter.label, "symbol": parameter.symbol, "help": parameter.help}
    return {"name": name, **words, **spec}


def control_groups(
    groups: Mapping[str, Sequence[str]],
    form: Form,
    limits: Mapping[str, float],
    choices: Mapping[str, Sequence[str]],
) -> list[dict[str, Any]]:
    """The controls that matter now and that the link does not hide. The group "" is in view."""
    hidden = ",".join(form.values["hide"]).split(",")

    def is_shown(name: str, parameter: Parameter) -> bool:
        has_one_stop = isinstance(parameter, Number) and limits.get(name) == parameter.low
        has_no_options = name in choices and not choices[name]
        # A value that does not fit must stay in view, unless the run has fallen back on another.
        has_no_options &= not form.values[name] or bool(choices.get(in_use_key(name)))
        lacks_file = parameter.of_file and not isinstance(parameter, Names) and not references(form)
        is_idle = has_one_stop or has_no_options or lacks_file
        is_idle = is_idle or not parameter.matters(form.values.get)
        return not (is_idle or name in hidden or isinstance(parameter, Sketch))

    def spec(name: str, parameter: Parameter) -> dict[str, Any]:
        high = form.values.get(parameter.up_to) if isinstance(parameter, Number) else None
        made = control(name, parameter, high=limits.get(name, high), names=choices.get(name, ()))
        if isinstance(parameter, Number):
            for (other, value), only in parameter.stops_if.items():
                made |= {"stops": only} if form.values[other] == value else {}
        if in_use := choices.get(in_use_key(name)):
            made["inUse"] = in_use
            if made["kind"] == "choice":  # the name in use says more than "Automatic"
                made["options"] = made["options"][1:]
        if isinstance(parameter, Names):
            made["apartFrom"] = {n: form.values[n] for n in [parameter.apart_from] if n}
        return made

    def specs(names: Sequence[str]) -> list[dict[str, Any]]:
        parameters = {name: form.parameters[name] for name in names}
        return [spec(name, each) for name, each in parameters.items() if is_shown(name, each)]

    made = [{"title": title, "controls": specs(names)} for title, names in groups.items()]
    return [group for group in made if group["controls"]]


def button(
    label: str, help: str, sets: Mapping[str, Any], *, pressed: bool | None = None, **more: Any
) -> dict[str, Any]:
    """A button that sets values. None stands for the default."""
    return {"label": label, "help": help, "sets": dict(sets), "pressed": pressed, **more}


def toggle(name: str, form: Form) -> dict[str, Any]:
    switch, is_on = form.parameters[name], form.values[name]
    return button(switch.label, switch.help, {name: not is_on}, pressed=is_on)


def action_button(label: str, help: str, action: str, **more: Any) -> dict[str, Any]:
    """A button that asks for `Page.act`."""
    return {"label": label, "help": help, "action": (action, None), **more}
