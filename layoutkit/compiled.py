"""The decorators for numba kernels, and their cache on disk.

numba's own cache misses a change to a callee in another file. Ours files each kernel under a digest of its module and
of every layoutkit module that it imports, so a stale kernel is never found.
"""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import UserWideCacheLocator
from platformdirs import user_cache_path

_Function = TypeVar("_Function", bound=Callable[..., Any])
_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from (layoutkit[\w.]*) import", re.MULTILINE)


@cache
def _digest(source: Path) -> str:
    text = source.read_text(encoding="utf-8")
    imported = (_ROOT.joinpath(*name.split(".")).with_suffix(".py") for name in _IMPORT.findall(text))
    parts = [text, numba.__version__, *(_digest(path) for path in imported if path.is_file())]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]


class DigestLocator(UserWideCacheLocator):  # type: ignore[misc]
    """Tells numba where a kernel's machine code is kept."""

    def get_source_stamp(self) -> str:
        return _digest(Path(self._py_file))

    def get_cache_path(self) -> str:
        home = Path(os.environ.get("LAYOUTKIT_CACHE") or user_cache_path("layoutkit", appauthor=False))
        return str(home / self.get_source_stamp())


def entry(function: _Function) -> _Function:
    """Compile a kernel that Python calls. It is cached and releases the GIL; it cannot allocate arrays."""
    chosen = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{DigestLocator.__name__}"
    try:
        options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
        return cast(_Function, numba.njit(cache=True, **options)(function))
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = chosen


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.bitwidth < 64 else kind


def kernel(function: _Function) -> _Function:
    """Compile a kernel that only other kernels call. Without a Python wrapper it compiles in half the time."""
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    compiled = numba.njit(**options)(function)
    if not numba.config.DISABLE_JIT:
        # numba would compile it again for every constant and every width of integer that it is called with.
        template = compiled.get_call_template
        compiled.get_call_template = lambda kinds, named: template(tuple(map(_widened, kinds)), named)
    return cast(_Function, compiled)


def bundle(**fields: Any) -> "np.dtype[np.void]":
    """The type of a record, which kernels take by pointer. A field is a type, or a type and a shape."""
    return np.dtype([(name, *kind) if isinstance(kind, tuple) else (name, kind) for name, kind in fields.items()], True)


class _Handle:
    """A record, with its bytes at hand in `data`. numpy would spend milliseconds on those at each call of a kernel."""

    def __init__(self, kind: "np.dtype[np.void]") -> None:
        data = np.zeros(kind.itemsize, np.uint8)
        vars(self).update(data=data, _numba_type_=numba.from_dtype(kind), _fields=data.view(kind).view(np.recarray)[0])

    def __getattr__(self, name: str) -> Any:
        return getattr(self._fields, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._fields[name] = value

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    __setitem__ = __setattr__


def blank(kind: "np.dtype[np.void]") -> Any:
    """A record of zeros. Its arrays have a fixed size, but take memory only where they are written."""
    return _Handle(kind)
