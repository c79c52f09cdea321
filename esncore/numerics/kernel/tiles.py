"""Tiles for numba: a few vector registers that are loaded, combined and stored as one value.

A tile holds one number for each unit in a block of units. What that means follows the state `x`:
- (N,), one sequence: each vector holds consecutive units;
- (N, lanes), many sequences: each vector is one unit, with a sequence in each lane.

LLVM does not vectorise a sparse sum or tanh by itself, hence these intrinsics. None checks bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

from esncore.numerics.kernel.vectors import VECTOR_BYTES, Code, vector_type

# Vectors in a tile, by the state's rank: enough independent sums to keep the multipliers busy.
_HEIGHT = {1: 4, 2: 8}

# numba supplies an intrinsic's first argument, which its own annotations leave out.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic


def block_size(state_ndim: int, itemsize: int) -> int:
    """How many units a tile holds."""
    return _HEIGHT[state_ndim] * (VECTOR_BYTES // itemsize if state_ndim == 1 else 1)


class Tile(types.Type):
    def __init__(self, bits: int, height: int) -> None:
        self.bits, self.height = bits, height
        super().__init__(f"Tile({bits}, {height})")


@register_model(Tile)
class _TileModel(models.PrimitiveModel):
    def __init__(self, manager: Any, tile: Tile) -> None:
        vectors = ir.ArrayType(vector_type(tile.bits), tile.height)
        super().__init__(manager, tile, vectors)  # type: ignore[no-untyped-call]


def _tile_like(x: Any) -> Tile:
    return Tile(x.dtype.bitwidth, _HEIGHT[x.ndim])


def _making(tile: Tile, arguments: tuple[Any, ...], vector: Callable[..., Any]) -> Any:
    """An intrinsic whose result has `vector(code, j, *arguments)` as its vector j."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code = Code(context, builder, tile.bits)
        return cgutils.pack_array(builder, [vector(code, j, *values) for j in range(tile.height)])

    return tile(*arguments), write


def _elementwise(apply: Callable[..., Any], *tiles: Tile) -> Any:
    def vector(code: Code, j: int, *values: Any) -> Any:
        return apply(code, *(code.builder.extract_value(value, j) for value in values))

    return _making(tiles[0], tiles, vector)


@intrinsic
def constants(_: Any, x: Any, table: Any, row: Any) -> Any:
    """Each unit's number in a row of `table`, whose rows are one block long."""
    size = block_size(x.ndim, x.dtype.bitwidth // 8)

    def vector(code: Code, j: int, _: Any, values: Any, at: Any) -> Any:
        start = code.pointer(table, values, at, size)
        return code.load(start, j) if x.ndim == 1 else code.splat(code.item(start, j))

    return _making(_tile_like(x), (x, table, types.intp), vector)


@intrinsic
def shared(_: Any, x: Any, k: Any) -> Any:
    """`x[k]` for every unit."""

    def vector(code: Code, j: int, values: Any, at: Any) -> Any:
        if x.ndim == 1:
            return code.splat(code.item(code.pointer(x, values, at)))
        return code.load(code.pointer(x, values, at, code.width))

    return _making(_tile_like(x), (x, types.intp), vector)


@intrinsic
def picked(_: Any, x: Any, table: Any, row: Any) -> Any:
    """`x[k]`, with each unit's own k from a row of `table`."""
    size = block_size(x.ndim, x.dtype.bitwidth // 8)

    def vector(code: Code, j: int, values: Any, indices: Any, at: Any) -> Any:
        start = code.pointer(table, indices, at, size)
        if x.ndim == 2:
            return code.load(code.pointer(x, values, code.item(start, j), code.width))
        # Plain loads beat the gather instruction.
        data, units = code.pointer(x, values), range(j * code.width, (j + 1) * code.width)
        return code.join([code.item(code.advance(data, code.item(start, i))) for i in units])

    return _making(_tile_like(x), (x, table, types.intp), vector)


@intrinsic
def load(_: Any, x: Any, block: Any) -> Any:
    """The block's own part of `x`."""

    def vector(code: Code, j: int, values: Any, at: Any) -> Any:
        return code.load(code.pointer(x, values, at, _HEIGHT[x.ndim] * code.width), j)

    return _making(_tile_like(x), (x, types.intp), vector)


@intrinsic
def store(_: Any, x: Any, block: Any, tile: Tile) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        code = Code(context, builder, tile.bits)
        start = code.pointer(x, values[0], values[1], tile.height * code.width)
        for j, vector in enumerate(cgutils.unpack_tuple(builder, values[2])):
            code.store(vector, start, j)

    return types.void(x, types.intp, tile), write


@intrinsic
def store_lanes(_: Any, out: Any, rows: Any, x: Any, unit: Any) -> Any:
    """`out[rows[lane], unit + i] = x[unit + i, lane]` for a square, except where a row is -1."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        code = Code(context, builder, x.dtype.bitwidth)
        source = code.pointer(x, values[2], values[3], code.width)
        square = code.transpose([code.load(source, j) for j in range(code.width)])
        target, places = code.pointer(out, values[0], values[3]), code.pointer(rows, values[1])
        shape = context.make_array(out)(context, builder, values[0]).shape
        for lane, vector in enumerate(square):
            row = code.item(places, lane)
            with builder.if_then(builder.icmp_signed(">=", row, row.type(0)), likely=True):
                offset = builder.mul(row, builder.extract_value(shape, 1))
                code.store(vector, code.advance(target, offset))

    return types.void(out, rows, x, types.intp), write


@intrinsic
def multiply_add(_: Any, a: Tile, b: Tile, c: Tile) -> Any:
    return _elementwise(Code.multiply_add, a, b, c)


@intrinsic
def add(_: Any, a: Tile, b: Tile) -> Any:
    return _elementwise(lambda code, a, b: code.builder.fadd(a, b), a, b)


@intrinsic
def subtract(_: Any, a: Tile, b: Tile) -> Any:
    return _elementwise(lambda code, a, b: code.builder.fsub(a, b), a, b)


@intrinsic
def tanh(_: Any, a: Tile) -> Any:
    return _elementwise(Code.tanh, a)


@intrinsic
def flush(_: Any, a: Tile) -> Any:
    """Zero what is nearly denormal: a fading echo would otherwise slow some processors."""
    return _elementwise(Code.flush, a)
