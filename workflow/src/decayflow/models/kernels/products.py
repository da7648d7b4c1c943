"""Products of a small matrix and long rows, for compiled loops.

They work in blocks of 4 × 4, which stay in registers, so the long operands have a multiple of 4
rows. At these sizes a library's product spends as long on packing them as on arithmetic.
"""

from typing import Any

from numba.extending import register_jitable

from decayflow.models.kernels.storage import FASTMATH, ZERO, Array

BLOCK = 4
inner = register_jitable(fastmath=FASTMATH, error_model="numpy")


@inner
def _four(matrix: Array, r: int, k: int) -> Any:
    """Elements of row r from column k on, with zeros beyond the matrix."""
    size = matrix.shape[1] - k if r < len(matrix) else 0
    return (
        matrix[r, k] if size > 0 else ZERO,
        matrix[r, k + 1] if size > 1 else ZERO,
        matrix[r, k + 2] if size > 2 else ZERO,
        matrix[r, k + 3] if size > 3 else ZERO,
    )


@inner
def _dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@inner
def mix(matrix: Array, rows: Array, out: Array, length: int) -> None:
    """out = matrix @ rows, in the first `length` columns."""
    for r in range(0, len(matrix), BLOCK):
        o0, o1, o2, o3 = out[r], out[r + 1], out[r + 2], out[r + 3]
        for e in range(length):
            o0[e] = o1[e] = o2[e] = o3[e] = ZERO
        for k in range(0, matrix.shape[1], BLOCK):
            x0, x1, x2, x3 = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
            a, b = _four(matrix, r, k), _four(matrix, r + 1, k)
            c, d = _four(matrix, r + 2, k), _four(matrix, r + 3, k)
            for e in range(length):
                x = x0[e], x1[e], x2[e], x3[e]
                o0[e] += _dot(a, x)
                o1[e] += _dot(b, x)
                o2[e] += _dot(c, x)
                o3[e] += _dot(d, x)


@inner
def _added(totals: Any, factor: Any, x: Any) -> Any:
    return (
        totals[0] + factor * x[0],
        totals[1] + factor * x[1],
        totals[2] + factor * x[2],
        totals[3] + factor * x[3],
    )


@inner
def cross(first: Array, second: Array, out: Array, length: int) -> None:
    """out = first @ second.T, over the first `length` columns."""
    for r in range(0, len(out), BLOCK):
        for k in range(0, out.shape[1], BLOCK):
            a = b = c = d = ZERO, ZERO, ZERO, ZERO
            for e in range(length):
                x = second[k, e], second[k + 1, e], second[k + 2, e], second[k + 3, e]
                a, b = _added(a, first[r, e], x), _added(b, first[r + 1, e], x)
                c, d = _added(c, first[r + 2, e], x), _added(d, first[r + 3, e], x)
            for j in range(min(BLOCK, out.shape[1] - k)):
                out[r, k + j], out[r + 1, k + j] = a[j], b[j]
                out[r + 2, k + j], out[r + 3, k + j] = c[j], d[j]
