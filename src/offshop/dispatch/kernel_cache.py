"""Numba's disk cache, changed so that a damaged or unwritable file costs a compilation and never the run."""

import pickle
import warnings
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Returns the compiled code, or None to have it compiled."""
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        """Saves the compiled code if it can."""
        try:
            super().save_overload(sig, data)
        except Exception:  # saving also reads the index, which may be both damaged and unwritable
            _warn_once()


class _CheckedFiles(IndexDataCacheFile):
    """Keeps a checksum and the key with the machine code, since damaged or mixed-up code would simply be run."""

    def save(self, key: Any, data: Any) -> None:
        content = dumps((key, data))
        super().save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        if (saved := super().load(key)) is None:
            return None
        checksum, content = saved
        if checksum != zlib.crc32(content):
            return None
        saved_key, data = pickle.loads(content)
        return data if saved_key == key else None


@cache
def _warn_once() -> None:
    remedy = "set NUMBA_CACHE_DIR to a writable folder with room"
    warnings.warn(f"compiled code cannot be saved, so the next run compiles again; {remedy}", stacklevel=1)
