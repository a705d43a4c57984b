"""How kernels are compiled, and the record layouts that they share with NumPy."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit, types
from numba.core.typing.templates import infer_global
from numba.extending import overload

from offshop.dispatch.helper_pipeline import HelperPipeline
from offshop.dispatch.kernel_cache import KernelCache

PACKAGE = Path(__file__).parents[1]

Function = TypeVar("Function", bound=Callable[..., Any])
Records = Any  # a structured array; compiled code reads its fields as attributes
Record = Any  # one row of such an array

# Gives an unsigned node or a constant the one type of all other integers, so that a callee is compiled once.
signed = cast(Callable[[Any], int], np.int64)
# An unsigned index spares compiled code the test for a negative one.
unsigned = cast(Callable[[Any], int], np.uint64)

# Kernels allocate nothing, so reference counting (_nrt) is off: it would cost more than the work itself.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract", "reassoc", "arcp", "nsz"}}
_HELPER_OPTIONS: dict[str, Any] = _OPTIONS | {
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": HelperPipeline,
}
_helpers: list[Any] = []


def kernel(function: Function) -> Function:
    """Compiles an entry from Python, cached on disk and free of the interpreter lock."""
    own_package = function.__module__.split(".")[1]
    # Numba names its cache after the function, and would miss an edit to a callee in another file.
    function.__qualname__ += f"_{source_digest(PACKAGE / 'dispatch')}_{source_digest(PACKAGE / own_package)}"
    dispatcher = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # neither the install folder nor the user's cache is writable: compile on each run
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


@cache
def source_digest(folder: Path) -> str:
    """Computes a checksum of every file with compiled code in a folder and its subfolders."""
    sources = (path.read_bytes() for path in sorted(folder.rglob("*.py")))
    return f"{zlib.crc32(b''.join(source for source in sources if b'dispatch.compiling' in source)):08x}"


def compiled(function: Function) -> Function:
    """Lets kernels call a function."""
    return _helper(function, forceinline=False)


def inlined(function: Function) -> Function:
    """Lets kernels call a small function, where passing its arguments would cost more than its body."""
    return _helper(function, forceinline=True)


def _helper(function: Function, forceinline: bool) -> Function:
    """Registers a function's compiled form for kernels. Python still calls the function as it is."""
    dispatcher = njit(forceinline=forceinline, **_HELPER_OPTIONS)(function)
    _helpers.append(dispatcher)  # the type holds it only weakly
    infer_global(function, types.Dispatcher(dispatcher))
    return function


def unless_extras(with_extras: Function) -> Callable[[Function], Function]:
    """Inlines a function of a floor, and puts `with_extras` in its place for floors with extras.

    The choice is made when compiling, so a basic shop pays nothing for the constraints that it lacks.
    """

    options: Any = {"forceinline": True, **_HELPER_OPTIONS}

    def register(basic: Function) -> Function:
        @overload(basic, jit_options=options, strict=False)
        def choose(*arguments: Any) -> Function:
            floor = arguments[0]
            return basic if floor[floor.fields.index("extras")] is types.none else with_extras

        return basic

    return register


def layout(**fields: Any) -> np.dtype:
    """Declares the fields of a record."""
    return np.dtype(list(fields.items()), align=True)


def records(dtype: np.dtype, count: int, **columns: Any) -> Records:
    """Makes a table of records from these columns. All other fields are 0."""
    table = np.zeros(count, dtype)
    for name, values in columns.items():
        table[name] = values
    return table
