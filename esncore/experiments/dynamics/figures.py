"""The dynamics experiment's figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.dynamics import experiment
from esncore.experiments.dynamics.experiment import ECHO_STEPS, SHOWN
from esncore.experiments.dynamics.settings import Settings
from esncore.experiments.settings import BaseSettings
from esncore.figures import colors, parts
from esncore.figures.plot import Figure, Figures, Plot

_UNIT_COLORS = (colors.OURS, colors.RAW, colors.PCA, colors.SERIES[5], colors.SERIES[8])
_TRACED = 100
_DELAYS_SHOWN = 100
_PINNED = 0.95
_SMALLEST_DISTANCE = 1e-12


@dataclass(frozen=True)
class View(BaseSettings):
    """What to look at."""


def notes(s: Settings) -> list[str]:
    found = []
    if s.spectral_radius == 0:
        found.append(
            "At radius 0 the units do not feed each other, so only the leak remembers"
            + (", and at leak rate 1 nothing does." if s.leak_rate == 1 else ".")
        )
    forgets = all(diagnosis.code != "not_forgetting" for diagnosis in experiment.diagnose(s))
    if forgets and np.abs(experiment.eigenvalues(s)[1]).max() > 1.001:
        found.append(
            "The radius is above 1, yet the reservoir forgets: its units are pushed to where "
            "tanh is flatter."
        )
    return found


def _unit_lines(states: Array, **style: Any) -> list[parts.Part]:
    return [
        parts.line(unit, None, color, width=1.5, **style)
        for unit, color in zip(states.T, _UNIT_COLORS, strict=False)
    ]


def traces(s: Settings, view: View) -> Figure:
    u = experiment.drive(s)[:_TRACED, 0]
    lines = [
        parts.line(u, "Input", colors.INPUT, dash="dot"),
        *_unit_lines(experiment.states(s, _TRACED)),
    ]
    return parts.figure(lines, parts.axis("Step", (0, _TRACED)), parts.axis("State", (-1.15, 1.15)))


def echo(s: Settings, view: View) -> Figure:
    change = experiment.echo(s)
    size = np.sqrt(np.square(change).mean(axis=1))
    peak = max(float(size.max()), 1e-300)
    lines = [
        *_unit_lines(change / peak, opacity=0.6),
        parts.line(size / peak, "Size over all units", colors.INK, width=2.5, compare=True),
    ]
    x = parts.axis("Steps after the pulse", (0, ECHO_STEPS - 1))
    return parts.figure(lines, x, parts.axis("Echo / its peak", (-1.8, 1.8)))


def eigenvalues(s: Settings, view: View) -> Figure:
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


def distance(s: Settings, view: View) -> Figure:
    exponent, steps = experiment.exponent(s), np.arange(SHOWN + 1)
    measured = np.append(1, experiment.distances(s)[:SHOWN])
    # Just outside the axis, so that lines leave the plot instead of running along its edge.
    low, high = _SMALLEST_DISTANCE / 100, 1e4
    slope = np.exp(np.clip(exponent * steps, np.log(low), np.log(high)))
    lines = [
        parts.line(np.maximum(measured, low), "Distance", colors.OURS, width=2.5, compare=True),
        parts.line(slope, "Slope of the Lyapunov exponent", colors.TRUTH, dash="dash"),
    ]
    span = (_SMALLEST_DISTANCE, 100)
    y = parts.decade_axis("Distance / start", span)
    return parts.figure(lines, parts.axis("Step", (0, SHOWN)), y)


def memory(s: Settings, view: View) -> Figure:
    shares = experiment.memory(s)
    delays = np.arange(1, len(shares) + 1)
    curve = parts.line(shares, "Memory", colors.OURS, x=delays, compare=True, fill="tozeroy")
    last = _DELAYS_SHOWN if shares[_DELAYS_SHOWN - 1] < 0.1 else len(shares)
    x = parts.axis("Delay in steps", (1, last))
    return parts.figure([curve], x, parts.axis("Share recalled", (0, 1.05)))


def saturation(s: Settings, view: View) -> Figure:
    _, shares = experiment.saturation(s)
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
    "traces": Plot(
        "Units at work", "Each solid line is one unit, answering the input in its own way.", traces
    ),
    "echo": Plot(
        "The echo of a pulse",
        "The radius makes the echo ring for longer; a lower leak rate slows and smooths it.",
        echo,
    ),
    "eigenvalues": Plot(
        "Which patterns fade: the eigenvalues",
        "Each dot is a pattern of activity; inside the circle it fades. The radius scales the "
        "cloud, and a lower leak rate pulls it towards 1.",
        eigenvalues,
        height=500,
        width=0.8,
    ),
    "distance": Plot(
        "Forgetting the start",
        "Two runs on one input, from different states. The Lyapunov exponent is the slope: "
        "below 0, they close in.",
        distance,
    ),
    "memory": Plot(
        "Memory by delay",
        "How much of a past input a linear readout gets back. The area is the memory capacity.",
        memory,
    ),
    "saturation": Plot(
        "Saturation", "Near ±1, tanh is flat and a unit no longer follows its input.", saturation
    ),
}
FIGURES = Figures(PLOTS, View, notes=notes)
