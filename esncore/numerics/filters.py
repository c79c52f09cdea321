"""Recursive filters: a bank that spans short and long memories, and the fit of a steady wave."""

import numpy as np

from esncore.arrays import Array
from esncore.numerics.kernel.compiling import compiled

# How far a wave's frequency may be from the one given, and how many are tried.
_BAND, _N_FREQUENCIES = 0.13, 48
# A frequency counts only if it explains all but this share of what the best one does.
_PEAK_WIDTH = 0.05
# Added to the input, so that a long silence does not decay into slow subnormal numbers.
_FLOOR = 1e-15


def bank_poles(n_lags: int, n_slow: int, memory: float) -> Array:
    """Poles for the latest `n_lags` steps, and for `n_slow` ever slower filters after them.

    A pole p delays slow changes by (1 + p) / (1 - p) steps. These delays grow geometrically from 3
    and add up to `memory`, which is therefore about where the bank's response ends.
    """
    if n_slow == 0:
        return np.zeros(n_lags)
    slowest = np.geomspace(3, max(memory, 3), 100)
    totals = np.geomspace(3, slowest, n_slow).sum(axis=0)
    delays = np.geomspace(3, np.interp(memory, totals, slowest), n_slow)
    return np.concatenate([np.zeros(n_lags), (delays - 1) / (delays + 1)])


def filter_bank(u: Array, poles: Array, state: Array) -> Array:
    """(B, T, D) -> (B, T, D * K), going on from `state` (B, D, K), which is updated.

    The filters span the same responses as lags and running means with these poles do. They are
    taps on a chain of all-pass filters (the Takenaka-Malmquist basis), which makes them
    orthonormal: a ridge on their weights is then one on the energy of the whole response.
    """
    out = np.empty((*u.shape, len(poles)), np.float32)
    _all_pass_chain(np.ascontiguousarray(u, np.float32), poles, state, out)
    return out.reshape(*u.shape[:2], -1)


@compiled
def _all_pass_chain(u: Array, poles: Array, state: Array, out: Array) -> None:
    """Each filter waits for the one before it, so four steps at a time keep the processor busy."""
    passed = 1 - poles * poles
    gains, n_steps = np.sqrt(passed), u.shape[1]
    for b in range(u.shape[0]):
        for c in range(u.shape[2]):
            held, values, taps = state[b, c], u[b, :, c], out[b, :, c]
            for t in range(0, n_steps - 3, 4):
                v0, v1 = values[t] + _FLOOR, values[t + 1] + _FLOOR
                v2, v3 = values[t + 2] + _FLOOR, values[t + 3] + _FLOOR
                for k in range(len(poles)):
                    p, q, g, s = poles[k], passed[k], gains[k], held[k]
                    s0 = v0 + p * s
                    s1 = v1 + p * s0
                    s2 = v2 + p * s1
                    held[k] = s3 = v3 + p * s2
                    v0, v1 = q * s - p * v0, q * s0 - p * v1
                    v2, v3 = q * s1 - p * v2, q * s2 - p * v3
                    taps[t, k], taps[t + 1, k] = g * s0, g * s1
                    taps[t + 2, k], taps[t + 3, k] = g * s2, g * s3
            for t in range(n_steps - n_steps % 4, n_steps):
                value = values[t] + _FLOOR
                for k in range(len(poles)):
                    s = held[k]
                    held[k] = value + poles[k] * s
                    value, taps[t, k] = passed[k] * s - poles[k] * value, gains[k] * held[k]


def steady_wave(values: Array, period: float, n_periods: float) -> Array:
    """(B, T) -> (B, T): at each step, the sinusoid that best fits about the last `n_periods`.

    Its period is within 13% of `period`. The fit is least squares with exponential forgetting.
    """
    rates = 2 * np.pi / period * np.linspace(1 - _BAND, 1 + _BAND, _N_FREQUENCIES)
    out = np.empty(values.shape, np.float32)
    kept = float(np.exp(-1 / (period * n_periods)))
    _fit_waves(np.ascontiguousarray(values, np.float32), np.cos(rates), np.sin(rates), kept, out)
    return out


@compiled
def _fit_waves(values: Array, cos: Array, sin: Array, kept: float, out: Array) -> None:
    """For each frequency w, x + iy sums the values times exp(i w age), and p + iq exp(2i w age)."""
    n = len(cos)
    c, s, c2, s2 = kept * cos, kept * sin, kept * (cos * cos - sin * sin), kept * 2 * cos * sin
    x, y = np.zeros((len(values), n)), np.zeros((len(values), n))
    p, q, fit, power, count = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n), 0.0
    xx, xy, yy = np.zeros(n), np.zeros(n), np.zeros(n)
    for t in range(values.shape[1]):
        count = kept * count + 1
        ridged = count + 0.01
        for j in range(n):  # the inverse of the normal equations, the same for all sequences
            p[j], q[j] = c2[j] * p[j] - s2[j] * q[j] + 1, s2[j] * p[j] + c2[j] * q[j]
        for j in range(n):
            inverse = 2 / (ridged * ridged - p[j] * p[j] - q[j] * q[j])
            xx[j], xy[j], yy[j] = (
                inverse * (ridged - p[j]),
                -inverse * q[j],
                inverse * (ridged + p[j]),
            )
        for b in range(len(values)):
            value, real, imaginary = values[b, t] + _FLOOR, x[b], y[b]
            for j in range(n):
                real[j], imaginary[j] = (
                    c[j] * real[j] - s[j] * imaginary[j] + value,
                    s[j] * real[j] + c[j] * imaginary[j],
                )
            for j in range(n):
                fit[j] = xx[j] * real[j] + xy[j] * imaginary[j]
                power[j] = (
                    fit[j] * real[j] + (xy[j] * real[j] + yy[j] * imaginary[j]) * imaginary[j]
                )
            best = 0.0
            for j in range(0, n, 4):
                best = max(best, max(max(power[j], power[j + 1]), max(power[j + 2], power[j + 3])))
            least, total, weights = (1 - _PEAK_WIDTH) * best, 0.0, 1e-300
            for j in range(n):
                if power[j] > least:
                    weight = ((power[j] - least) / (best + 1e-300)) ** 4
                    total, weights = total + weight * fit[j], weights + weight
            out[b, t] = total / weights
