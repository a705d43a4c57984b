"""How kernels are compiled, and the record layouts that they share with NumPy."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
Records = Any  # a structured array; compiled code reads its fields as attributes
Record = Any  # one row of such an array

# Kernels allocate nothing, so reference counting (_nrt) is off: it would cost more than the work itself.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract", "reassoc", "arcp", "nsz"}}


def kernel(function: Function) -> Function:
    """An entry from Python: cached on disk, and free of the interpreter lock."""
    return cast(Function, njit(cache=True, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function))


def compiled(function: Function) -> Function:
    """A function for kernels to call."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A small function for kernels to call, where passing its arguments would cost more than its body."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def layout(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


def records(dtype: np.dtype, count: int, **columns: Any) -> Records:
    table = np.zeros(count, dtype)
    for name, values in columns.items():
        table[name] = values
    return table
