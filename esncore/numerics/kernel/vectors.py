"""Writes portable LLVM code on vectors as wide as this processor's registers."""

import math
from typing import Any

from llvmlite import binding, ir
from numba import config
from numba.core import cgutils


def _register_bytes() -> int:
    features = vars(config)["CPU_FEATURES"]
    try:
        features = binding.get_host_cpu_features().flatten() if features is None else features
    except RuntimeError:
        return 32
    return 64 if "+avx512f" in features else 32


VECTOR_BYTES = _register_bytes()
_INT32 = ir.IntType(32)


def vector_type(bits: int) -> Any:
    return ir.VectorType(
        ir.FloatType() if bits == 32 else ir.DoubleType(), 8 * VECTOR_BYTES // bits
    )


class Code:
    """Appends instructions on vectors of `bits`-bit floats to the function being compiled."""

    def __init__(self, context: Any, builder: Any, bits: int) -> None:
        self.context, self.builder, self.bits = context, builder, bits
        self.vector = vector_type(bits)
        self.width: int = self.vector.count

    def pointer(self, array_type: Any, array: Any, at: Any = None, stride: int = 1) -> Any:
        """The address of `array.flat[at * stride]`."""
        data = self.context.make_array(array_type)(self.context, self.builder, array).data
        return data if at is None else self.advance(data, at, stride)

    def advance(self, pointer: Any, at: Any, stride: int = 1) -> Any:
        wide = self.builder.zext(at, cgutils.intp_t)
        return self.builder.gep(pointer, [self.builder.mul(wide, cgutils.intp_t(stride))])

    def item(self, pointer: Any, offset: int = 0) -> Any:
        return self.builder.load(self.builder.gep(pointer, [_INT32(offset)]))

    def _vector_at(self, pointer: Any, j: int) -> Any:
        vectors = self.builder.bitcast(pointer, self.vector.as_pointer())
        return self.builder.gep(vectors, [_INT32(j)])

    def load(self, pointer: Any, j: int = 0) -> Any:
        return self.builder.load(self._vector_at(pointer, j), align=self.bits // 8)

    def store(self, value: Any, pointer: Any, j: int = 0) -> None:
        self.builder.store(value, self._vector_at(pointer, j), align=self.bits // 8)

    def shuffle(self, a: Any, b: Any, picks: list[int]) -> Any:
        return self.builder.shuffle_vector(a, b, ir.VectorType(_INT32, self.width)(picks))

    def join(self, scalars: list[Any]) -> Any:
        vector = self.vector(ir.Undefined)
        for lane, scalar in enumerate(scalars):
            vector = self.builder.insert_element(vector, scalar, _INT32(lane))
        return vector

    def splat(self, scalar: Any) -> Any:
        first = self.join([scalar])
        return self.shuffle(first, first, [0] * self.width)

    def constant(self, value: float) -> Any:
        return self.vector([float(value)] * self.width)

    def transpose(self, square: list[Any]) -> list[Any]:
        half = self.width // 2
        low = [lane // 2 + lane % 2 * self.width for lane in range(self.width)]
        high = [pick + half for pick in low]
        for _ in range(half.bit_length()):  # log2(width) perfect shuffles
            pairs = zip(square[:half], square[half:], strict=True)
            square = [self.shuffle(a, b, picks) for a, b in pairs for picks in (low, high)]
        return square

    def _call(self, name: str, *vectors: Any) -> Any:
        kind = ir.FunctionType(self.vector, [self.vector] * len(vectors))
        full_name = f"llvm.{name}.v{self.width}f{self.bits}"
        function = cgutils.get_or_insert_function(self.builder.module, kind, full_name)
        return self.builder.call(function, vectors)

    def multiply_add(self, a: Any, b: Any, c: Any) -> Any:
        return self._call("fmuladd", a, b, c)

    def flush(self, x: Any) -> Any:
        tiny = self.constant(1e-30 if self.bits == 32 else 1e-290)
        is_tiny = self.builder.fcmp_ordered("<", self._call("fabs", x), tiny)
        return self.builder.select(is_tiny, self.constant(0), x)

    def tanh(self, x: Any) -> Any:
        """e / (e + 2) with e = exp(2x) - 1, good to a few units in the last place."""
        build, constant = self.builder, self.constant
        fraction_bits, exponent_bias, n_terms = (23, 127, 7) if self.bits == 32 else (52, 1023, 13)
        x = build.select(build.fcmp_ordered("<", x, constant(20)), x, constant(20))
        x = build.select(build.fcmp_ordered(">", x, constant(-20)), x, constant(-20))
        # x = n ln(2) / 2 + r. Adding `shift` rounds n and leaves 2^n's exponent in the low bits.
        shift = constant(1.5 * 2**fraction_bits + exponent_bias)
        shifted = self.multiply_add(x, constant(2 / math.log(2)), shift)
        r = self.multiply_add(build.fsub(shifted, shift), constant(-math.log(2) / 2), x)
        integers = ir.VectorType(ir.IntType(self.bits), self.width)
        moved = build.shl(build.bitcast(shifted, integers), integers([fraction_bits] * self.width))
        power = build.bitcast(moved, self.vector)
        series, *taylor = [constant(2**k / math.factorial(k)) for k in range(n_terms, 0, -1)]
        for coefficient in taylor:
            series = self.multiply_add(series, r, coefficient)
        e = self.multiply_add(build.fmul(series, r), power, build.fsub(power, constant(1)))
        return build.fdiv(e, build.fadd(e, constant(2)))
