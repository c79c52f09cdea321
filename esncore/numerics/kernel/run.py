"""Covers the input with as little work as it can: lanes, threads, and pieces of long sequences."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from esncore.arrays import Array
from esncore.numerics.kernel import loops
from esncore.numerics.kernel.layout import Layout
from esncore.numerics.threads import thread_limit

# A step of all lanes takes about as long as this many steps of one sequence.
_LANES_COST = 3.5
# Unit updates that repay starting a thread, and cutting a sequence.
_WORK_PER_THREAD = 500_000
_WORK_TO_CUT = 400_000
# Products in a run that is over before a second loop could be loaded, let alone compiled.
_SMALL_RUN = 4_000_000
# How closely pieces must meet, as a share of the largest unit: a few times the rounding noise.
_SEAM = {"float32": 2e-6, "float64": 1e-13}


def run(
    layout: Layout, steps: Array, bounds: Array, starts: Array, radius: float, n_jobs: int | None
) -> Array:
    """(rows, N) states of the sequences `steps[bounds[b]:bounds[b + 1]]`, each from `starts[b]`.

    A few long sequences cannot fill the lanes. If the reservoir forgets, they are cut into pieces,
    and each piece gets its start state from a warm-up on the steps before it. Every seam is then
    checked, and from one that shows, the sequence is run again uncut.
    """
    out = np.empty((len(steps), layout.n_units), layout.dtype)
    tolerance = _SEAM[layout.dtype.name]
    warm_up = steps_to_forget(radius, layout.leak, tolerance)
    cuts = _cuts(layout, bounds, warm_up)
    if len(cuts) == 0:
        _run_spans(layout, steps, _spans(bounds), starts, out, n_jobs)
        return out

    # `out` is still free, so the warm-ups can run in place.
    lead_ins = np.column_stack([cuts - int(warm_up), cuts])
    _run_spans(layout, steps, lead_ins, np.zeros((len(cuts), layout.n_units)), out, n_jobs)
    guesses, owners = out[cuts - 1], np.searchsorted(bounds, cuts)
    pieces = _spans(np.insert(bounds, owners, cuts))
    _run_spans(layout, steps, pieces, np.insert(starts, owners, guesses, axis=0), out, n_jobs)

    ends = out[cuts - 1]
    shows = np.abs(ends - guesses).max(axis=1) > tolerance * np.abs(ends).max(axis=1)
    spoilt, first = np.unique(owners[shows], return_index=True)
    if len(spoilt):
        rests = np.column_stack([cuts[shows][first], bounds[spoilt]])
        _run_spans(layout, steps, rests, ends[shows][first], out, n_jobs)
    return out


def run_closed_loop(
    layout: Layout,
    readout: tuple[Array, Array, Array],
    lags: Array,
    pasts: Array,
    starts: Array,
    n_steps: int,
) -> Array:
    """(B, n_steps, D): what follows each of the (B, longest lag, D) `pasts`, on its own output.

    `starts` are the states after each past. `readout` is the weights, mean and constant of
    `Layout.feedback`. It reads the states, then the values `lags` steps before the one that it
    predicts. The reservoir's input is the first of those values, as many as it has channels.
    """
    n_paths, depth, width = pasts.shape
    taps = (np.arange(width) - width * np.asarray(lags, np.intp)[:, None]).ravel()
    fits = layout.input_weights.shape[1] <= len(taps) and len(readout[2]) == width
    if not (
        fits and starts.shape == (n_paths, layout.n_units) and 0 < min(lags) <= max(lags) <= depth
    ):
        raise ValueError("The lags do not fit the reservoir and its readout; fit again.")
    paths = np.empty((n_paths, depth + n_steps, width), layout.dtype)
    paths[:, :depth] = pasts
    loops.closed_loop(
        layout.blocks(False),
        layout.feedback(*readout, taps),
        np.array(starts, layout.dtype, order="C"),
        paths.reshape(n_paths, -1),
        depth * width,
        layout.workspace(False),
    )
    return paths[:, depth:]


def _spans(bounds: Array) -> Array:
    return np.column_stack([bounds[:-1], bounds[1:]])


def steps_to_forget(radius: float, leak: float, tolerance: float) -> float:
    """How long the slowest linear mode takes to fade to well under `tolerance`, if it does."""
    rate = 1 - leak + leak * radius
    if radius >= 1 or rate >= 1:
        return math.inf
    # A float, since just under a rate of 1 it would overflow numpy's integers.
    return float(math.ceil(math.log(tolerance / 4) / math.log(max(rate, 0.5))))


def _cuts(layout: Layout, bounds: Array, warm_up: float) -> Array:
    """Rows at which to cut, at least `warm_up` apart. They never depend on the thread count."""
    lengths, width = np.diff(bounds), layout.n_lanes
    groups = min(bounds[-1] // (width * warm_up), max(2, bounds[-1] // (16 * width * warm_up)))
    leaves_lanes_idle = lengths.max() * width > 2 * bounds[-1]
    if groups < 1 or layout.n_units < width or not leaves_lanes_idle:
        return np.zeros(0, np.intp)
    counts = lengths * width * min(2 ** int(math.log2(groups)), 16) // bounds[-1]
    # Every long sequence is then cut, or the lanes would wait for the longest one left whole.
    long = lengths * layout.n_units >= _WORK_TO_CUT
    cuts = [
        bounds[b] + np.arange(1, counts[b]) * lengths[b] // counts[b] for b in np.flatnonzero(long)
    ]
    return np.concatenate([np.zeros(0, np.intp), *cuts])


def _run_spans(
    layout: Layout, steps: Array, spans: Array, starts: Array, out: Array, n_jobs: int | None
) -> None:
    lengths = spans[:, 1] - spans[:, 0]
    longest_first = np.argsort(-lengths, kind="stable")
    n_alone = _count_alone(layout, lengths[longest_first])
    cost = max(1, layout.weights.size // (30 * layout.n_units))
    worthwhile = int(lengths.sum()) * layout.n_units * cost // _WORK_PER_THREAD
    n_threads = min(worthwhile, thread_limit(n_jobs)) if min(worthwhile, len(spans)) > 1 else 1

    jobs: list[Callable[[], None]] = []
    for in_lanes, chosen in enumerate(np.split(longest_first, [n_alone])):
        loop = loops.in_lanes if in_lanes else loops.one_by_one
        n_shares = min(n_threads, -(-len(chosen) // (layout.n_lanes if in_lanes else 1)))
        for share in (chosen[k::n_shares] for k in range(n_shares)):
            first_states = np.ascontiguousarray(starts[share], layout.dtype)
            blocks, work = layout.blocks(bool(in_lanes)), layout.workspace(bool(in_lanes))
            jobs.append(partial(loop, blocks, steps, spans[share], first_states, out, work))
    if n_threads == 1 or len(jobs) == 1:
        for job in jobs:
            job()
        return
    with ThreadPoolExecutor(n_threads) as pool:
        for future in [pool.submit(job) for job in jobs]:
            future.result()


def _count_alone(layout: Layout, lengths: Array) -> int:
    """How many of the longest spans are best run one by one, as they would leave lanes idle."""
    is_small = lengths.sum() * max(layout.weights.size, 10 * layout.n_units) < _SMALL_RUN
    if len(lengths) == 1 or layout.n_units < layout.n_lanes or is_small:
        return len(lengths)
    alone = np.concatenate([[0], np.cumsum(lengths)])
    lane_steps = np.maximum(np.append(lengths, 0), (alone[-1] - alone) / layout.n_lanes)
    return int(np.argmin(alone + _LANES_COST * lane_steps))
