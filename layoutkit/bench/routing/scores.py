"""Judging the answers, and summing them up."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from rich import box
from rich.table import Table

from layoutkit.bench.plot import plot_against_time
from layoutkit.bench.routing.best import Best
from layoutkit.bench.routing.entrants import Entry
from layoutkit.bench.routing.instances import Instance
from layoutkit.model.errors import InputError
from layoutkit.model.routing import RoutingProblem
from layoutkit.model.value import Value
from layoutkit.verify.routes import check_routes


class Score(Value):
    """One router on one instance. The cost is the judge's, and there is none where `fault` says why."""

    instance: str
    family: str
    size: int
    nets: int
    router: str
    seconds: float | None
    cost: float | None
    fault: str | None
    best_known: float | None
    lower_bound: float

    @property
    def gap(self) -> float | None:
        """Per cent above the best-known cost."""
        return 100 * (self.cost / self.best_known - 1) if self.cost and self.best_known else None

    def __str__(self) -> str:
        outcome = self.fault or f"cost {self.cost:g}" + ("" if self.gap is None else f" ({self.gap:+.1f}%)")
        return f"{self.instance} {self.router}: {outcome}" + (f" in {self.seconds:.3f} s" if self.seconds else "")


class Summary(Value):
    router: str
    family: str
    instances: int
    solved: int
    gap_to_best: float | None  # per cent, the mean over those that it solved
    proven: int  # of those, how many have a proven optimum
    gap_to_optimum: float | None
    seconds: float


def score(instance: Instance, problem: RoutingProblem, router: str, entry: Entry, best: Best) -> Score:
    cost, fault = None, entry.excuse
    try:
        if entry.pieces:
            verdict = check_routes(problem, entry.pieces)
            cost, fault = verdict.cost, "".join(map(str, verdict.faults[:1]))
    except InputError as error:
        fault = str(error)
    return Score(
        instance=instance.name, family=instance.family, size=instance.size, nets=len(problem.nets), router=router,
        seconds=entry.seconds, cost=cost, fault=fault or None, best_known=best.cost, lower_bound=best.lower_bound,
    )  # fmt: skip


def summarise(scores: Sequence[Score]) -> list[Summary]:
    """A row for each family and router, and then one for each router over all families."""
    routers, families = (dict.fromkeys(getattr(s, field) for s in scores) for field in ("router", "family"))
    return [
        _summary(router, family, [s for s in scores if s.router == router and family in (s.family, "all")])
        for family in (*families, "all")
        for router in routers
    ]


def _summary(router: str, family: str, scores: Sequence[Score]) -> Summary:
    proven = [s for s in scores if s.cost and s.best_known and s.lower_bound >= s.best_known]
    return Summary(
        router=router, family=family, instances=len(scores), solved=sum(s.cost is not None for s in scores),
        gap_to_best=_mean_gap(scores), proven=len(proven), gap_to_optimum=_mean_gap(proven),
        seconds=sum(s.seconds or 0 for s in scores),
    )  # fmt: skip


def _mean_gap(scores: Iterable[Score]) -> float | None:
    gaps = [s.gap for s in scores if s.gap is not None]
    return fmean(gaps) if gaps else None


def speedups(scores: Sequence[Score]) -> dict[str, dict[str, float]]:
    """How many times as fast as the baseline each router is on one net: by family and size, and over them all."""
    seconds: dict[str, dict[str, float]] = {}
    for s in (s for s in scores if s.nets == 1):
        for group in (f"{s.family}-{s.size}", "all"):
            times = seconds.setdefault(s.router, {})
            times[group] = times.get(group, 0) + (s.seconds or 0)
    baseline = seconds.pop("baseline", {})
    groups = sorted(baseline, key=lambda group: group == "all")
    return {
        router: {g: baseline[g] / times[g] for g in groups if times[g]} for router, times in seconds.items() if groups
    }


def tables(scores: Sequence[Score]) -> list[Table]:
    main = Table("Family", "Router", "Solved", "Over best", "Proven", "Over optimum", "Seconds", box=box.MARKDOWN)
    for row in summarise(scores):
        over_best, over_optimum = (
            "-" if gap is None else f"{gap:.2f}%" for gap in (row.gap_to_best, row.gap_to_optimum)
        )
        solved = f"{row.solved}/{row.instances}"
        main.add_row(row.family, row.router, solved, over_best, str(row.proven), over_optimum, f"{row.seconds:.2f}")
    ratios = speedups(scores)
    speed = Table("One net: speed against the baseline", *ratios, box=box.MARKDOWN)
    for group in next(iter(ratios.values()), ()):
        speed.add_row(group, *(f"{each[group]:.1f}x" if group in each else "-" for each in ratios.values()))
    return [main, speed] if ratios else [main]


def cost_against_time(scores: Sequence[Score]) -> bytes:
    series: Mapping[str, list[tuple[float, float]]] = {
        f"{row.router}: {row.solved} of {row.instances} solved": [
            (s.seconds, s.gap) for s in scores if s.router == row.router and s.seconds is not None and s.gap is not None
        ]
        for row in summarise(scores)
        if row.family == "all"
    }
    return plot_against_time(series, "Routing: one point for each instance solved", "% above the best-known cost")
