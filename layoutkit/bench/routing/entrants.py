"""The routers that can be scored: ours, a command, or a folder of answers."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ConfigDict, Field

from layoutkit.bench.routing.baseline import route_in_turn
from layoutkit.model.errors import InputError
from layoutkit.model.files import parse_json, read_model, shortened, validated
from layoutkit.model.layout import Entity
from layoutkit.model.routing import Placed, RoutingProblem
from layoutkit.model.value import Value
from layoutkit.route.nets import route_nets

BUILT_IN = ("baseline", "astar", "auto", "sat")
_GRACE = 10  # seconds that a command gets past the time limit, to start and to write


@dataclass(frozen=True, slots=True)
class Entry:
    """A router's answer to one instance, before it is judged."""

    pieces: str | Sequence[Entity]
    seconds: float | None
    lower_bound: float | None = None
    excuse: str = "no routes"


Entrant = Callable[[str, RoutingProblem], Entry]


class _Answer(Value):
    model_config = ConfigDict(extra="ignore")

    entities: tuple[Placed, ...] = ()
    blueprint: str | None = None
    seconds: float | None = Field(None, ge=0, allow_inf_nan=False)


def problem_json(problem: RoutingProblem) -> str:
    return problem.model_dump_json(exclude_defaults=True)


def built_in(name: str, seed: int) -> Entrant:
    if name not in BUILT_IN:
        raise InputError(f"Unknown router '{shortened(name)}'. Choose {', '.join(BUILT_IN)}, or give --command.")

    def run(instance: str, problem: RoutingProblem) -> Entry:
        problem = problem.model_copy(update={} if name == "baseline" else {"method": name, "seed": seed})
        times = []
        # One net takes so little that the first touch of fresh memory would count for as much as the search.
        for _ in range(2 if len(problem.nets) == 1 else 1):
            start = time.process_time()
            result = route_in_turn(problem) if name == "baseline" else route_nets(problem)
            times.append(time.process_time() - start)
        return Entry(result.entities, min(times), result.lower_bound, result.status)

    return run


def from_command(command: str) -> Entrant:
    def run(instance: str, problem: RoutingProblem) -> Entry:
        start, patience = time.perf_counter(), problem.time_limit and problem.time_limit + _GRACE
        try:
            # Windows splits a command line itself, and its paths hold backslashes.
            words = command if os.name == "nt" else shlex.split(command)
            done = subprocess.run(words, input=problem_json(problem).encode(), capture_output=True, timeout=patience)
        except subprocess.TimeoutExpired:
            return Entry((), time.perf_counter() - start, excuse="ran past the time limit")
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot run {shortened(command)}: {error}. Check --command.") from None
        seconds = time.perf_counter() - start
        try:
            answer = validated(_Answer, parse_json(done.stdout.decode(errors="replace"), "Its output"), "Its output")
        except InputError as error:
            return Entry((), seconds, excuse=f"{error} {done.stderr.decode(errors='replace')[-300:]}".strip())
        return Entry(answer.entities or answer.blueprint or (), seconds)

    return run


def from_folder(folder: Path) -> Entrant:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give --solutions the folder that holds the answers.")

    def run(instance: str, problem: RoutingProblem) -> Entry:
        try:
            answer = read_model(_Answer, folder / f"{instance}.json")
        except InputError as error:
            return Entry((), None, excuse=str(error))
        return Entry(answer.entities or answer.blueprint or (), answer.seconds)

    return run
