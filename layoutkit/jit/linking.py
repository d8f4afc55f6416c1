"""Compiles a kernel that only other kernels call as far as LLVM's code, and no further.

numba would optimise each with all that it calls and turn it into machine code, only to do that again for its caller.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _NoEngine:
    def set_env(self, *_: object) -> None:
        """Only machine code has a place for it."""


class _UnfinishedLibrary(JITCodeLibrary):  # type: ignore[misc]
    codegen = _NoEngine()

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class ForLinking(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _: None, *rest: Any) -> None:
        super().__init__(typing, target, _UnfinishedLibrary(target.codegen(), "kernel"), *rest)
