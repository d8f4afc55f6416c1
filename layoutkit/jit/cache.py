"""Keeps compiled kernels on disk.

numba's own cache misses a change to a callee in another file, and crashes on a damaged file. Ours files each kernel
under a digest of its module and of every layoutkit module that it imports, and compiles again whatever it cannot read.
"""

import hashlib
import inspect
import os
import pickle
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (layoutkit[\w.]*) import", re.MULTILINE)


def cache_folder() -> Path:
    return Path(os.environ.get("LAYOUTKIT_CACHE") or user_cache_path("layoutkit", appauthor=False))


@cache
def source_digest(source: Path) -> str:
    text = source.read_text(encoding="utf-8")
    imported = (_ROOT.joinpath(*name.split(".")).with_suffix(".py") for name in _IMPORT.findall(text))
    return _digest(text, *(source_digest(path) for path in imported if path.is_file()))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class KernelCache(NullCache):  # type: ignore[misc]
    """One file for each signature of a kernel. It is compressed for the sake of zlib's checksum."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name, self._source = function.__name__, source_digest(Path(inspect.getfile(function)))

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            payload = zlib.decompress(self._file(signature, context).read_bytes())
        except (OSError, zlib.error):
            return None
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        file = self._file(signature, compiled.target_context)
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(zlib.compress(dumps(compiled._reduce()), 1))

    def _file(self, signature: Any, context: Any) -> Path:
        machine = sys.version, numba.__version__, numba.config.BOUNDSCHECK, context.codegen().magic_tuple()
        return cache_folder() / f"{self._name}-{_digest(self._source, machine, [str(kind) for kind in signature])}.bin"
