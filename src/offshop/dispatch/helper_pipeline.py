"""A shorter way through Numba for functions that only kernels call.

Numba optimises every function together with all that it calls, and makes machine code of each, so code at the bottom of
a deep kernel goes through LLVM a dozen times. Here a helper is only translated, and each kernel is optimised once.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class HelperPipeline(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, library: Any, *others: Any) -> None:
        super().__init__(typing_context, target_context, _OnlyForLinking(target_context.codegen(), "helper"), *others)


class _OnlyForLinking(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return _WithoutMachineCode(self._codegen)


class _WithoutMachineCode:
    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def set_env(self, name: str, environment: Any) -> None:
        """Does nothing, since there is no code in memory that could refer to Python objects."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)
