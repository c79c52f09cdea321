"""Other libraries running a reservoir of the same shape as ours, in each mode that they offer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import joblib
import numpy as np
import rclib
from jax.experimental.sparse import BCOO
from reservoirpy import nodes
from reservoirpy.jax import nodes as jax_nodes

from esncore import Forecaster, Reservoir

Work = Callable[[], Any]


def reservoirpy_node(ours: Reservoir, dtype: Any, kind: Any = nodes.Reservoir) -> Any:
    """With our very weights."""
    weights = ours.weights_.astype(dtype)
    if kind is jax_nodes.Reservoir and ours.fan_in:
        weights = BCOO.from_scipy_sparse(weights)
    inputs, bias = ours.input_weights_.astype(dtype), ours.bias_.astype(dtype)
    return kind(ours.n_units, W=weights, Win=inputs, bias=bias, lr=ours.leak_rate, dtype=dtype)


def modes(ours: Reservoir, u: Any) -> dict[str, Work]:
    """`u` is one (T, D) sequence, a (B, T, D) batch or a list."""
    is_many = isinstance(u, list) or u.ndim == 3
    # reservoirpy's state is float64 whatever its weights are, so float32 only adds conversions.
    wide = [part.astype(float) for part in u] if is_many else u.astype(float)
    node = reservoirpy_node(ours, np.float64)
    found = {
        "reservoirpy": partial(node.run, wide),
        "rclib": _rclib(ours, wide if is_many else [wide]),
    }
    if is_many and joblib.cpu_count() > 1:
        found["reservoirpy, all cores"] = partial(node.run, wide, workers=-1)
    found["reservoirpy JAX"] = _jax(ours, u)
    return found


def closed_loop(ours: Forecaster, series: Any, n_steps: int) -> Work:
    """Our reservoir's weights with its own readout, stepped node by node: its quickest way."""
    (loop,), series = ours.loops_, ours.scaling_.standardized(series)
    reservoir, readout = (
        reservoirpy_node(loop.network.reservoir, np.float64),
        nodes.Ridge(loop.ridge),
    )
    readout.fit(reservoir.run(series[:-1]), series[1:], warmup=300)

    def run() -> Any:
        path = np.tile(series[-1], (n_steps + 1, 1))
        for step in range(n_steps):
            path[step + 1] = readout.step(reservoir.step(path[step]))
        return path

    return run


def _jax(ours: Reservoir, u: Any) -> Work:
    """In JAX's float32. `run` compiles anew at each call, so we compile it once, outside the clock.

    A ragged list is padded to a batch, as each length would need its own compilation.
    """
    if isinstance(u, list):
        u = np.stack([np.pad(part, ((0, max(map(len, u)) - len(part)), (0, 0))) for part in u])
    u = jax.numpy.asarray(u)
    node = reservoirpy_node(ours, np.float32, jax_nodes.Reservoir)
    node.initialize(u)
    compiled = jax.jit(node.run)
    return lambda: jax.block_until_ready(compiled(u))


def jax_vmap(ours: Reservoir, batch: Any) -> Work:
    """Not a mode of reservoirpy's: its private loop, vectorised over the batch by us."""
    node = reservoirpy_node(ours, np.float32, jax_nodes.Reservoir)
    node.initialize(batch)
    compiled = jax.jit(jax.vmap(lambda u: node._run(node.state, u)[1]))
    return lambda: jax.block_until_ready(compiled(batch))


def _rclib(ours: Reservoir, sequences: list[Any]) -> Work:
    """Its loop in C++ is reached through `predict`, here with the smallest readout there is."""
    n_units = ours.n_units
    model = rclib.ESN()
    model.add_reservoir(
        rclib.reservoirs.RandomSparse(
            n_units,
            ours.spectral_radius,
            sparsity=(ours.fan_in or n_units) / n_units,
            leak_rate=ours.leak_rate,
            input_scaling=ours.input_scale,
        )
    )
    model.set_readout(rclib.readouts.Ridge(alpha=1.0, include_bias=False))
    model.fit(sequences[0][:10], sequences[0][:10, :1])
    return lambda: [model.predict(part) for part in sequences]
