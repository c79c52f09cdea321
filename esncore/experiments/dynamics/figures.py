"""The dynamics experiment's figures."""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.drafts import is_draft
from esncore.experiments.dynamics import experiment
from esncore.experiments.dynamics.experiment import ECHO_STEPS, SHOWN
from esncore.experiments.dynamics.network_view import NETWORK
from esncore.experiments.dynamics.settings import Settings
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import diagnoses
from esncore.experiments.stages import stage
from esncore.figures import colors, parts
from esncore.figures.plot import Figure, Figures, Plot
from esncore.numerics.seeding import stream

_UNIT_COLORS = (colors.OURS, colors.RAW, colors.PCA, colors.SERIES[5], colors.SERIES[8])
_TRACED = 100
_DELAYS_SHOWN = 100
_PINNED = 0.95
_MET = 0.01
_SMALLEST_DISTANCE, _LARGEST_DISTANCE = 1e-12, 100


def notes(s: Settings) -> list[str]:
    found = []
    if s.spectral_radius == 0:
        found.append(
            "At radius 0 the units do not feed each other, so only the leak remembers"
            + (", and at leak rate 1 nothing does." if s.leak_rate == 1 else ".")
        )
    return found + _notes_on_forgetting(s)


@stage
def _notes_on_forgetting(s: Settings) -> list[str]:
    if s.spectral_radius <= 1 or is_draft():
        return []
    if diagnoses.not_forgetting(experiment.remaining_distance(s), s.spectral_radius):
        if experiment.response(s).exponent >= 0:
            return []
        return [
            "Tiny disturbances fade, yet these two distant starts have not met: there can be "
            "several stable answers to one input."
        ]
    if np.abs(experiment.eigenvalues(s)[1]).max() <= 1.001:
        return []
    return [
        "The radius is above 1, yet the reservoir forgets: its units are pushed towards their "
        "limits, where they react less."
    ]


def _unit_lines(states: Array, **style: Any) -> list[parts.Part]:
    return [
        parts.line(unit, None, color, width=1.5, **style)
        for unit, color in zip(states.T, _UNIT_COLORS, strict=False)
    ]


def traces(s: Settings, view: BaseSettings) -> Figure:
    u = experiment.drive(s)[:_TRACED, 0]
    lines = [
        parts.line(u, "Input", colors.INPUT, dash="dot"),
        *_unit_lines(experiment.response(s).first_states[:_TRACED]),
    ]
    y = parts.axis("State", including=(-1, 1))
    return parts.figure(lines, parts.axis("Step", (0, _TRACED)), y)


def echo(s: Settings, view: BaseSettings) -> Figure:
    change = experiment.echo(s)
    size = np.sqrt(np.square(change).mean(axis=1))
    peak = max(float(size.max()), 1e-300)
    lines = [
        *_unit_lines(change / peak, opacity=0.6),
        parts.line(size / peak, "Size over all units", colors.INK, width=2.5, compare=True),
    ]
    x = parts.axis("Steps after the pulse", (0, ECHO_STEPS - 1))
    return parts.figure(lines, x, parts.axis("Echo size", including=(-1.5, 1.5)))


def eigenvalues(s: Settings, view: BaseSettings) -> Figure:
    plain, leaky = experiment.eigenvalues(s)
    circle = np.exp(2j * np.pi * np.linspace(0, 1, 101))
    marks = [
        parts.line(circle.imag, None, colors.TRUTH, x=circle.real, hoverinfo="skip"),
        parts.points(plain.real, plain.imag, "Weights W", colors.TRUTH, size=5, opacity=0.7),
        parts.points(leaky.real, leaky.imag, "With the leak: (1 − λ) I + λ W", colors.OURS, size=5),
    ]
    span = (-2.1, 2.1)
    x = parts.axis("Real part", span, constrain="domain", dtick=1)
    y = parts.axis("Imaginary part", span, constrain="domain", dtick=1, scaleanchor="x")
    return parts.figure(marks, x, y)


def distance(s: Settings, view: BaseSettings) -> Figure:
    found, steps = experiment.response(s), np.arange(SHOWN + 1)
    measured = np.append(1, found.distances[:SHOWN])
    slope = np.exp(np.minimum(found.exponent * steps, 10))

    def until_out_of_sight(values: Array) -> Array:
        is_out = (values < _SMALLEST_DISTANCE) | (values > _LARGEST_DISTANCE)
        end = int(is_out.argmax()) + 1 if is_out.any() else len(values)
        return np.asarray(np.clip(values[:end], _SMALLEST_DISTANCE, _LARGEST_DISTANCE))

    lines = [
        parts.line(until_out_of_sight(measured), "Distance", colors.OURS, width=2.5, compare=True),
        parts.line(until_out_of_sight(slope), "A tiny disturbance", colors.TRUTH, dash="dash"),
    ]
    y = parts.decade_axis("Distance / start", (_SMALLEST_DISTANCE, _LARGEST_DISTANCE))
    return parts.figure(lines, parts.axis("Step", (0, SHOWN)), y)


def two_starts(s: Settings, view: BaseSettings) -> Figure:
    network, u = experiment.reservoir(s), experiment.drive(s)[:_TRACED]
    start = stream(s.seed, "two starts").uniform(-1, 1, network.n_units)
    first, second = (np.vstack([each, network.transform(u, each)]) for each in (start, -start))
    unit = np.abs(start * network.input_weights_[:, 0]).argmax()  # shows both start and input
    gaps = np.linalg.norm(first - second, axis=1)
    washout = int(np.flatnonzero(gaps > _MET * gaps[0]).max()) + 1
    lines = [
        parts.line(first[:, unit], "First copy", colors.OURS, width=3),
        parts.line(second[:, unit], "Second copy", colors.PARTNER, width=2),
    ]
    text = f"Washout: {washout} steps" if washout <= _TRACED else "The copies have not met"
    shade = {"type": "rect", "x0": 0, "x1": min(washout, _TRACED), "y0": 0, "y1": 1}
    shade |= {"yref": "paper", "fillcolor": colors.TRUTH, "opacity": 0.15, "line": {"width": 0}}
    return parts.figure(
        lines,
        parts.axis("Step", (0, _TRACED)),
        parts.axis("One unit's value", including=(-1, 1)),
        shapes=[shade],
        annotations=[parts.label(text, 0.99, 1, xanchor="right", yanchor="bottom")],
    )


def memory(s: Settings, view: BaseSettings) -> Figure:
    shares = experiment.memory(s)
    shares = shares[: max(_DELAYS_SHOWN, 10 + np.flatnonzero(shares > 0.01).max(initial=0))]
    delays = np.arange(1, len(shares) + 1)
    curve = parts.line(shares, "Memory", colors.OURS, x=delays, compare=True, fill="tozeroy")
    x = parts.axis("Delay in steps", including=(0, _DELAYS_SHOWN))
    return parts.figure([curve], x, parts.axis("Share recalled", (0, 1.05)))


def saturation(s: Settings, view: BaseSettings) -> Figure:
    shares = experiment.response(s).histogram
    edges = np.linspace(-1, 1, len(shares) + 1)
    centres = (edges[:-1] + edges[1:]) / 2
    pinned = np.abs(centres) > _PINNED
    bars = [
        {"type": "bar", "x": centres[kept], "y": np.sqrt(shares[kept]), "name": name}
        | {"marker": {"color": color}, "width": 1.8 / len(shares), "hoverinfo": "skip"}
        for name, color, kept in (
            ("Responsive", colors.OURS, ~pinned),
            ("Saturated", colors.PARTNER, pinned),
        )
    ]
    # A square-root axis shows both an even spread and one tall bar without moving.
    ticks = np.array([0, 0.01, 0.1, 0.25, 0.5, 1])
    labels = [f"{tick:.0%}" for tick in ticks]
    y = parts.axis("Share of time", (0, 1), tickvals=np.sqrt(ticks), ticktext=labels)
    return parts.figure(bars, parts.axis("Output of tanh", (-1.02, 1.02)), y, barmode="overlay")


PLOTS = {
    "network": NETWORK,
    "traces": Plot(
        "Units at work", "Each solid line is one unit, answering the input in its own way.", traces
    ),
    "echo": Plot(
        "The echo of a pulse",
        "What one short pulse of input does to five of the units. The thick line is the size of "
        "the echo over all units.",
        echo,
    ),
    "eigenvalues": Plot(
        "Which patterns fade: the eigenvalues",
        "Each dot is a pattern of activity; inside the circle it fades while it is small. The "
        "radius scales the cloud, and a lower leak rate pulls it towards 1.",
        eigenvalues,
        height=500,
        width=0.8,
    ),
    "distance": Plot(
        "Forgetting the start",
        "Two runs on one input, from distant states: if the distance falls, the start is "
        "forgotten. The dashed line's slope is the Lyapunov exponent, for states very close.",
        distance,
    ),
    "two_starts": Plot(
        "One input, two starts",
        "The same unit in both copies. The shading ends when, over all units, the copies differ by "
        "less than 1% of what they did at the start.",
        two_starts,
        exported=False,
    ),
    "memory": Plot(
        "Memory by delay",
        "How much of past noise a linear readout gets back. The area is the memory capacity.",
        memory,
    ),
    "saturation": Plot(
        "Saturation", "Near ±1, tanh is flat and a unit no longer follows its input.", saturation
    ),
}
FIGURES = Figures(PLOTS, notes=notes)
