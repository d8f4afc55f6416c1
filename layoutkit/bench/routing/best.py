"""The best-known cost and the best proven lower bound of each instance."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from layoutkit.model.files import read_json
from layoutkit.model.routing import RoutingProblem
from layoutkit.model.value import Value

SHIPPED = Path(__file__).with_name("best.json")


class Best(Value):
    digest: str  # of the instance that the figures belong to
    cost: float | None = None
    lower_bound: float = 0

    def improved(self, cost: float | None, lower_bound: float | None) -> "Best":
        costs = [known for known in (self.cost, cost) if known is not None]
        return Best(
            digest=self.digest, cost=min(costs, default=None), lower_bound=max(self.lower_bound, lower_bound or 0)
        )


def digest_of(problem: RoutingProblem) -> str:
    stated = problem.model_dump(mode="json", exclude_defaults=True, exclude={"time_limit"})
    return hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).hexdigest()[:12]


def read_best(path: Path = SHIPPED) -> dict[str, Best]:
    return {name: Best.model_validate(fields) for name, fields in read_json(path).items()}


def write_best(table: Mapping[str, Best], path: Path) -> None:
    rows = (f"{json.dumps(name)}: {table[name].model_dump_json()}" for name in sorted(table))
    path.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")
