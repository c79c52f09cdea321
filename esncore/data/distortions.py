"""The distortions that every experiment shares. `register` adds your own.

A "signal" distortion gets a (T, D) array whose channels have a spread near 1. An "image"
distortion gets (n, height, width) images with ink at 1 and blank rows above and below.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np

from esncore.arrays import Array
from esncore.data.signals import sample_at, slow_waves

Kind = Literal["signal", "image"]
SPEED = 0.01


@dataclass(frozen=True)
class Draw:
    """What a distortion draws from. `strength` is 1 for the paper's and 0 for none.

    `speed`, in radians a step, is how fast a signal's distortion changes, and `age` is how many
    steps it has run before the first.
    """

    rng: np.random.Generator
    strength: float = 1.0
    speed: float = SPEED
    age: float = 0


@dataclass(frozen=True)
class Distorted:
    """Distorted `values`, in the shape of the clean ones.

    A time warp also gives `source`: for each step, the clean step that it shows, rising from
    the first to the last. An image distortion may give `amounts`, such as each image's shift.
    """

    values: Array
    source: Array | None = None
    amounts: Array | None = None

    def align(self, rows: Array) -> Array:
        """Rows that follow `values`, such as a reservoir's states, on the clean signal's clock."""
        if self.source is None:
            return rows
        clean_steps = np.arange(int(self.source[-1] + 1e-6) + 1)
        return sample_at(rows, np.interp(clean_steps, self.source, np.arange(len(self.source))))

    def head(self, n_steps: int) -> "Distorted":
        """As much of a signal as shows the first `n_steps` clean steps."""
        if self.source is None:
            return Distorted(self.values[:n_steps])
        end = int(np.searchsorted(self.source, n_steps)) + 1
        return Distorted(self.values[:end], self.source[:end])


Distortion = Callable[[Array, Draw], Array | Distorted]
F = TypeVar("F", bound=Distortion)

_functions: dict[Kind, dict[str, Distortion]] = {"signal": {}, "image": {}}
_labels: dict[Kind, dict[str, str]] = {"signal": {}, "image": {}}
# A name can get a new function, as when a notebook cell runs again. Caches key on this count.
n_replaced = 0


def register(name: str, kind: Kind = "signal", label: str | None = None) -> Callable[[F], F]:
    """Decorate `function(clean, draw) -> array` to make `name` a value of `distortion`."""
    if kind not in _functions:
        raise ValueError(f"kind must be 'signal' or 'image', not {kind!r}.")
    if not isinstance(name, str) or name in ("", "same"):
        raise ValueError('Name the distortion, as in @register("clipping"); "same" is reserved.')

    def add(function: F) -> F:
        global n_replaced
        n_replaced += name in _functions[kind]
        _functions[kind][name] = function
        _labels[kind][name] = label or name.replace("_", " ").capitalize()
        return function

    return add


def labels(kind: Kind) -> Mapping[str, str]:
    """Names and their labels. The mapping is live: later registrations appear in it."""
    return _labels[kind]


def distort(
    name: str,
    clean: Array,
    rng: np.random.Generator,
    *,
    strength: float = 1.0,
    speed: float = SPEED,
    age: float = 0,
) -> Distorted:
    """One random distortion of a (T, D) signal or of (n, height, width) images."""
    if clean.ndim not in (2, 3):
        raise ValueError(f"The data has shape {clean.shape}; give (steps, channels) or images.")
    known = _functions["image" if clean.ndim == 3 else "signal"]
    if name not in known:
        raise ValueError(f"There is no distortion {name!r}; choose from {', '.join(known)}.")
    made = known[name](clean.copy(), Draw(rng, strength, speed, age))
    made = made if isinstance(made, Distorted) else Distorted(made)
    values = np.asarray(made.values, np.float32 if clean.dtype == np.float32 else np.float64)
    if values.shape != clean.shape or not np.isfinite(values).all():
        raise ValueError(f"The distortion {name!r} must return finite values in its input's shape.")
    return replace(made, values=values)


@register("shift", label="Offset drift")
def drift_offset(clean: Array, draw: Draw) -> Array:
    """u + f sin(b t + c), with f in [2, 3]. The paper's b in [0.09, 0.011] is read as 0.009."""
    size = draw.strength * draw.rng.uniform(2, 3, clean.shape[1])
    return np.asarray(clean + size * _waves(clean, draw))


@register("scale", label="Gain drift")
def drift_gain(clean: Array, draw: Draw) -> Array:
    """u · g (2 + sin(d t + e)), with g in [2, 3]. The strength is the exponent of that gain."""
    gain = draw.rng.uniform(2, 3, clean.shape[1]) * (2 + _waves(clean, draw))
    return np.asarray(clean * gain**draw.strength)


@register("both", label="Offset and gain")
def drift_both(clean: Array, draw: Draw) -> Array:
    """u (2 + sin(d t + e)) + m sin(b t + c). The paper's gain lacks the 2 and so changes sign."""
    return drift_offset(clean * (2 + _waves(clean, draw)) ** draw.strength, draw)


@register("ramp", label="One-way ramp")
def ramp_offset(clean: Array, draw: Draw) -> Array:
    """Up or down by f in [2, 3] in each period of 2π / speed steps."""
    n_channels = clean.shape[1]
    size = draw.strength * draw.rng.uniform(2, 3, n_channels) * draw.rng.choice([-1, 1], n_channels)
    periods = (draw.age + np.arange(len(clean))[:, None]) * draw.speed / (2 * np.pi)
    return np.asarray(clean + size * periods)


@register("steps", label="Steps in level")
def step_offset(clean: Array, draw: Draw) -> Array:
    """An offset within ±3 that jumps at random times, on average every 2π / speed steps."""
    chance, level = draw.rng.random((len(clean), 2, clean.shape[1])).swapaxes(0, 1)
    steps = np.arange(len(clean))[:, None]
    last_jump = np.maximum.accumulate(np.where(chance < draw.speed / (2 * np.pi), steps, 0))
    return np.asarray(clean + draw.strength * (6 * np.take_along_axis(level, last_jump, 0) - 3))


@register("noise")
def add_noise(clean: Array, draw: Draw) -> Array:
    """Gaussian noise with a standard deviation of half the strength."""
    return np.asarray(clean + draw.rng.normal(0, draw.strength / 2, clean.shape))


@register("warp", label="Time warp")
def warp_time(clean: Array, draw: Draw) -> Distorted:
    """Played at a rate proportional to exp(strength · sin(b t + c) / 2), with both ends fixed."""
    rate = np.exp(draw.strength / 2 * _waves(clean[:, :1], draw)[:, 0])
    source = np.cumsum(rate) - rate[0]
    source *= (len(clean) - 1) / (source[-1] or 1)
    return Distorted(sample_at(clean, source), source)


def _waves(like: Array, draw: Draw) -> Array:
    return slow_waves(len(like), like.shape[1], draw.speed, draw.rng)


@register("shift", "image", "Vertical shift")
def shift_images(clean: Array, draw: Draw) -> Distorted:
    """Down or up by whole pixels, at most twice the strength: the paper's ±2."""
    reach = shift_reach(draw.strength)
    shifts = np.floor(draw.rng.random(len(clean)) * (2 * reach + 1)).astype(np.intp) - reach
    return Distorted(move_down(clean, shifts), amounts=shifts)


@register("slant", "image")
def slant_images(clean: Array, draw: Draw) -> Distorted:
    """Leaning by up to 0.3 pixels sideways for each row, times the strength."""
    slants = 0.3 * _signed(clean, draw)
    _, height, width = clean.shape
    rows = np.arange(height)[:, None] - (height - 1) / 2
    return Distorted(_resample(clean, np.arange(width) + slants * rows, 2), amounts=slants.ravel())


@register("thickness", "image", "Stroke thickness")
def thicken_images(clean: Array, draw: Draw) -> Distorted:
    """Blended towards strokes a pixel wider or narrower on each side, by up to 60%."""
    shares = np.clip(0.6 * _signed(clean, draw), -1, 1)
    p = np.pad(clean, ((0, 0), (1, 1), (1, 1)))
    around = np.stack([clean, p[:, 2:, 1:-1], p[:, :-2, 1:-1], p[:, 1:-1, 2:], p[:, 1:-1, :-2]])
    extreme = np.where(shares > 0, around.max(axis=0), around.min(axis=0))
    return Distorted(clean + np.abs(shares) * (extreme - clean), amounts=shares.ravel())


@register("scale", "image", "Vertical scale")
def stretch_images(clean: Array, draw: Draw) -> Distorted:
    """Taller or shorter by a factor of up to 1.25 to the power of the strength."""
    factors, height = 1.25 ** _signed(clean, draw), clean.shape[1]
    middle = (height - 1) / 2
    rows = middle + (np.arange(height)[:, None] - middle) / factors
    return Distorted(_resample(clean, rows, 1), amounts=factors.ravel())


@register("noise", "image", "Pixel noise")
def speckle_images(clean: Array, draw: Draw) -> Array:
    """Gaussian noise on every pixel, with a standard deviation of a quarter of the strength."""
    return np.asarray(clean + draw.rng.normal(0, draw.strength / 4, clean.shape))


def shift_reach(strength: float) -> int:
    return int(2 * strength + 0.5)


def move_down(images: Array, shifts: Array) -> Array:
    """Each image moved down by its shift in pixels, which may be negative or fractional."""
    return _resample(images, np.arange(images.shape[1])[:, None] - shifts[:, None, None], 1)


def _signed(images: Array, draw: Draw) -> Array:
    return draw.strength * draw.rng.uniform(-1, 1, (len(images), 1, 1))


def _resample(images: Array, positions: Array, axis: int) -> Array:
    """Linear interpolation along one axis, blank beyond the edges."""
    size = images.shape[axis]
    padded = np.pad(images, [(1, 2) if a == axis else (0, 0) for a in range(3)])
    places = np.clip(positions, -1, size) + 1
    before = places.astype(np.intp)
    share = (places - before).astype(images.dtype)
    low, high = (np.take_along_axis(padded, before + step, axis) for step in (0, 1))
    return np.asarray(low + share * (high - low))
