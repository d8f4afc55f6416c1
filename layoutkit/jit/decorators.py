"""The decorators that compile a function with numba. With NUMBA_DISABLE_JIT=1 they leave it as plain Python."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from layoutkit.jit.cache import KernelCache
from layoutkit.jit.linking import ForLinking

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_SHORT = 500  # bytes of bytecode; inlining all that is longer would double the time to compile


def entry(function: _Function) -> _Function:
    """Compile a kernel that Python calls. It is cached and releases the GIL; it cannot allocate arrays."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        compiled._cache = KernelCache(function)
    return cast(_Function, compiled)


def kernel(function: _Function) -> _Function:
    """Compile a kernel that only other kernels call. A short one becomes a part of each of them."""
    return _for_kernels(function, inline=len(function.__code__.co_code) <= _SHORT)


def inlined(function: _Function) -> _Function:
    """A `kernel` in a hot loop, which becomes a part of its callers however long it is."""
    return _for_kernels(function, inline=True)


def _for_kernels(function: _Function, *, inline: bool) -> _Function:
    compiled = numba.njit(no_cpython_wrapper=True, pipeline_class=ForLinking, forceinline=inline, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        # numba would compile it again for every constant and every width of integer that it is called with.
        template = compiled.get_call_template
        compiled.get_call_template = lambda kinds, named: template(tuple(map(_widened, kinds)), named)
    return cast(_Function, compiled)


def jitable(function: _Function) -> _Function:
    """A small function that Python runs as it is, and that kernels may call too."""
    return cast(_Function, register_jitable(_nrt=False)(function))


def _widened(kind: numba.types.Type) -> numba.types.Type:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.bitwidth < 64 else kind
