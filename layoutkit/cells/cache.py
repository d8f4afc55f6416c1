"""Solved cells, kept on the user's machine under the shape of their problem."""

import hashlib
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock

from pydantic import TypeAdapter, ValidationError

from layoutkit.cells.problem import Cell, CellProblem
from layoutkit.jit.cache import cache_folder

_ANSWER = TypeAdapter[Cell | None](Cell | None)
_LOCKS = [Lock() for _ in range(61)]


def cached_cell(problem: CellProblem, below: float) -> Cell | None:
    """As `solve_cell`. Threads that ask for the same cell wait for the first."""
    with _LOCKS[hash(problem) % len(_LOCKS)]:
        return stored_cell(problem, below)


@lru_cache(maxsize=1024)
def stored_cell(problem: CellProblem, below: float) -> Cell | None:
    """A file that cannot be read is solved again."""
    key = hashlib.sha256(repr((_solver_stamp(), problem, below)).encode()).hexdigest()[:24]
    file = cache_folder() / "cells" / f"{key}.json"
    with suppress(OSError, ValidationError):
        return _ANSWER.validate_json(file.read_bytes())

    from layoutkit.cells.model import solve_cell  # CP-SAT takes long to import

    cell = solve_cell(problem, below)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(_ANSWER.dump_json(cell))
    return cell


@lru_cache(maxsize=1)
def _solver_stamp() -> tuple[str, bytes]:
    return version("ortools"), Path(__file__).with_name("model.py").read_bytes()
