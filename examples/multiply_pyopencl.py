"""Runs gemmtune's winners on PyOpenCL arrays, through ctypes. Copy the class Tuned into your own program.

Usage: python3 multiply_pyopencl.py LIBGEMMTUNE [DATABASE]
"""

import ctypes
import os
import sys
import weakref
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

# The enumerators of gemmtune.h.
PRECISIONS = {np.dtype(np.float32): 0, np.dtype(np.float64): 1, np.dtype(np.float16): 2}
ROW_MAJOR, NO_TRANS, TRANS = 101, 111, 112


class Problem(ctypes.Structure):
    """gemmtune_problem. Leading dimensions and a batch of 0 stand for their least values."""

    _fields_ = [
        *[(name, c_int) for name in ("precision", "layout", "trans_a", "trans_b")],
        *[(name, c_size_t) for name in ("m", "n", "k")],
        *[(name, c_double) for name in ("alpha", "beta")],
        *[(name, c_size_t) for name in ("lda", "ldb", "ldc", "batch")],
    ]


def transpose_of(matrix: cl_array.Array) -> int:
    """A matrix in Fortran's order is the transpose of a row-major one."""
    if matrix.flags.c_contiguous:
        return NO_TRANS
    if matrix.flags.f_contiguous:
        return TRANS
    raise ValueError("a matrix must be contiguous")


class Tuned:
    """An opened database. Without one, the built-in defaults are used."""

    def __init__(self, library: str = "libgemmtune.so.1", database: str | None = None) -> None:
        self._api = ctypes.CDLL(library)
        self._api.gemmtune_error.restype = c_char_p
        self._api.gemmtune_gemm.argtypes = [
            c_void_p, POINTER(Problem), *[c_void_p, c_size_t] * 3, c_void_p, c_uint, POINTER(c_void_p), POINTER(c_void_p)
        ]
        self._handle = c_void_p()
        self._check(self._api.gemmtune_open(os.fsencode(database) if database else None, None, byref(self._handle)))
        weakref.finalize(self, self._api.gemmtune_close, self._handle)

    def _check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self._api.gemmtune_error().decode(errors="replace"))

    def matmul(self, a: cl_array.Array, b: cl_array.Array) -> cl_array.Array:
        """Enqueues a @ b on the queue of a, after the events of both."""
        if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[0]:
            raise ValueError(f"cannot multiply the shapes {a.shape} and {b.shape}")
        if a.dtype != b.dtype or a.dtype not in PRECISIONS:
            raise TypeError(f"cannot multiply {a.dtype} by {b.dtype}")
        (m, k), n = a.shape, b.shape[1]
        c = cl_array.empty(a.queue, (m, n), a.dtype)
        problem = Problem(PRECISIONS[a.dtype], ROW_MAJOR, transpose_of(a), transpose_of(b), m, n, k, 1, 0)
        places = [
            value for x in (a, b, c) for value in (x.base_data.int_ptr if x.size else None, x.offset // x.dtype.itemsize)
        ]
        waits = [event.int_ptr for event in a.events + b.events]
        done = c_void_p()
        self._check(self._api.gemmtune_gemm(
            self._handle, problem, *places, a.queue.int_ptr, len(waits), (c_void_p * len(waits))(*waits), byref(done)
        ))
        c.add_event(cl.Event.from_int_ptr(done.value, retain=False))
        return c


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    tuned = Tuned(*sys.argv[1:])
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    random = np.random.default_rng(1)
    a = random.random((256, 128), np.float32)
    b = random.random((64, 128), np.float32)
    c = tuned.matmul(cl_array.to_device(queue, a), cl_array.to_device(queue, b).T).get()
    agrees = np.allclose(c, a @ b.T, rtol=1e-5)
    print(f"The {c.shape[0]} x {c.shape[1]} product", "agrees with" if agrees else "DIFFERS from", "NumPy's.")
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
