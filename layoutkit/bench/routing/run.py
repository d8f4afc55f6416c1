"""One run of the routing benchmark."""

from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path

from layoutkit.bench.routing.best import Best, digest_of, read_best
from layoutkit.bench.routing.entrants import BUILT_IN, Entrant, problem_json
from layoutkit.bench.routing.instances import FAMILIES, INSTANCES, Instance
from layoutkit.bench.routing.scores import Score, score
from layoutkit.model.errors import InputError


def choose(patterns: Sequence[str], max_size: int) -> list[Instance]:
    """The instances whose name or family matches a pattern, in which `*` stands for anything."""
    chosen = [
        instance
        for instance in INSTANCES
        if instance.size <= max_size
        and any(fnmatch(instance.name, p) or fnmatch(instance.name, f"{p}-*") for p in patterns or ["*"])
    ]
    if not chosen:
        raise InputError(f"No instance matches. Name a family ({', '.join(FAMILIES)}) or one such as dense-8-5-0.")
    return chosen


def export(instances: Sequence[Instance], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for instance in instances:
        (folder / f"{instance.name}.json").write_text(problem_json(instance.problem()), encoding="utf-8")


def run(
    instances: Sequence[Instance], entrants: Mapping[str, Entrant], report: Callable[[str], None]
) -> tuple[list[Score], dict[str, Best]]:
    """The scores, and the shipped table of best figures with whatever this run improved."""
    table, scores = read_best(), []
    for name in entrants.keys() & BUILT_IN:
        entrants[name]("", INSTANCES[0].problem())  # loading is no part of any router's time
    for instance in instances:
        problem = instance.problem()
        digest, best = digest_of(problem), table.get(instance.name)
        if best is None or best.digest != digest:
            report(f"{instance.name} has no best-known cost: it is new, or is not generated as it was.")
            best = table[instance.name] = Best(digest=digest)
        for name, entrant in entrants.items():
            entry = entrant(instance.name, problem)
            scores.append(score(instance, problem, name, entry, best))
            report(str(scores[-1]))
            table[instance.name] = table[instance.name].improved(scores[-1].cost, entry.lower_bound)
    return scores, table
