"""The update, written once, and the loops around it.

All add each unit's terms in the same order, so they give the same bits. Callers pass all memory
in: allocating here would double the time to compile.
"""

from numba import njit

from esncore.arrays import Array
from esncore.numerics.kernel.compiling import compiled
from esncore.numerics.kernel.layout import Blocks, Feedback, Workspace
from esncore.numerics.kernel.tiles import (
    add,
    constants,
    flush,
    load,
    multiply_add,
    picked,
    shared,
    store,
    store_lanes,
    subtract,
    tanh,
)


@njit(inline="always")
def _step(net: Blocks, u: Array, x: Array, new: Array, dropped: Array) -> None:
    """new = x + λ (tanh(b + W_in u + W x) - x)."""
    n_channels, depth = net.input_weights.shape[1], net.weights.shape[1]
    for block in range(len(net.bias)):
        drive = constants(x, net.bias, block)
        for d in range(n_channels):
            weight = constants(x, net.input_weights, block * n_channels + d)
            drive = multiply_add(weight, shared(u, d), drive)
        if net.is_dense:
            for k in range(depth):
                weight = constants(x, net.weights, block * depth + k)
                drive = multiply_add(weight, shared(x, k), drive)
        else:
            for k in range(block * depth, (block + 1) * depth):
                drive = multiply_add(constants(x, net.weights, k), picked(x, net.sources, k), drive)
        old, leak = load(x, block), constants(x, net.leak, 0)
        gap = subtract(tanh(drive), old)
        if net.is_slow:
            # Kahan's sum: what rounding drops from one step is added to the next.
            change = multiply_add(leak, gap, load(dropped, block))
            state = add(old, change)
            store(dropped, block, flush(subtract(change, subtract(state, old))))
        else:
            state = multiply_add(leak, gap, old)
        store(new, block, flush(state))


@compiled
def one_by_one(
    net: Blocks, steps: Array, spans: Array, starts: Array, out: Array, work: Workspace
) -> None:
    """Fill `out[first:stop]` for each (first, stop) in `spans`, from the states in `starts`."""
    u, x, new, dropped = work.u, work.x, work.new, work.dropped
    for s in range(len(spans)):
        for i in range(out.shape[1]):
            x[i], dropped[i] = starts[s, i], 0
        for row in range(spans[s, 0], spans[s, 1]):
            for d in range(len(u)):
                u[d] = steps[row, d]
            _step(net, u, x, new, dropped)
            x, new = new, x
            for i in range(out.shape[1]):
                out[row, i] = x[i]


@compiled
def in_lanes(
    net: Blocks, steps: Array, spans: Array, starts: Array, out: Array, work: Workspace
) -> None:
    """The same, with a span in each lane. A lane that finishes takes the next span."""
    u, x, new, dropped, rows, stops = work
    n_units, width = out.shape[1], len(rows)
    taken, busy = 0, 0
    while True:
        for lane in range(width):
            if rows[lane] >= 0:
                rows[lane] += 1
                if rows[lane] == stops[lane]:
                    rows[lane], busy = -1, busy - 1
            if rows[lane] < 0 and taken < len(spans):
                rows[lane], stops[lane] = spans[taken, 0], spans[taken, 1]
                for i in range(n_units):
                    x[i, lane], dropped[i, lane] = starts[taken, i], 0
                taken, busy = taken + 1, busy + 1
            if rows[lane] >= 0:
                for d in range(len(u)):
                    u[d, lane] = steps[rows[lane], d]
        if busy == 0:
            return
        _step(net, u, x, new, dropped)
        x, new = new, x
        for unit in range(0, n_units - width, width):
            store_lanes(out, rows, x, unit)
        store_lanes(out, rows, x, n_units - width)


@compiled
def closed_loop(
    net: Blocks, readout: Feedback, starts: Array, paths: Array, first: int, work: Workspace
) -> None:
    """Fill each flat path from `first` on with the readout's output, which is also the input."""
    u, x, new, dropped = work.u, work.x, work.new, work.dropped
    taps, sums, n_outputs = readout.taps, readout.sums, len(readout.constant)
    for s in range(len(paths)):
        path = paths[s]
        for i in range(starts.shape[1]):
            x[i], dropped[i] = starts[s, i], 0
        for now in range(first, len(path), n_outputs):
            for d in range(n_outputs):
                total = constants(x, readout.zeros, 0)
                for block in range(len(net.bias)):
                    centred = subtract(load(x, block), constants(x, readout.state_mean, block))
                    weight = constants(x, readout.state_weights, block * n_outputs + d)
                    total = multiply_add(weight, centred, total)
                store(sums, 0, total)
                output = readout.constant[d]
                for i in range(len(sums)):
                    output += sums[i]
                for k in range(len(taps)):
                    output += readout.tap_weights[d, k] * path[now + taps[k]]
                path[now + d] = output
            for k in range(len(u)):
                u[k] = path[now + n_outputs + taps[k]]
            _step(net, u, x, new, dropped)
            x, new = new, x
