"""Which solids come in where, what furnaces smelt and what drills mine: worked out backwards from the recipes."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Resource
from layoutkit.model.factory import Port
from layoutkit.verify.flow.jobs import Job
from layoutkit.verify.flow.network import Network, Worker
from layoutkit.verify.flow.spread import Tide, reached
from layoutkit.verify.infer.clues import Clues, commonest
from layoutkit.verify.infer.matching import Need, Offer, match
from layoutkit.verify.infer.sources import Pool, Start, full_chests, open_starts, pooled

_LONGEST_SMELTING_CHAIN = 4


class Solids(NamedTuple):
    inputs: list[Port]
    inside: list[Port]  # those of them that are not open to the outside
    mined: dict[int, str]  # the item, by drill


def minable(game: Game, drill: str) -> dict[str, Resource]:
    """By their first product; those that need no fluid, if there are any."""
    fitting = [r for r in game.resources.values() if r.category in game.drills[drill].categories and r.products]
    return {r.products[0].item: r for r in [r for r in fitting if not r.fluid] or fitting}


def infer_solids(network: Network, clues: Clues, drills: Set[int]) -> Solids:
    """`drills` are those whose ore is unknown."""
    guess = _Guess(network, clues, drills)
    chosen = guess.choose()
    for _ in range(2 * _LONGEST_SMELTING_CHAIN):
        if not guess.settle_furnaces(chosen):
            break
        chosen = guess.choose()
    fed = [(start, item) for pool, item in chosen if not pool.makers for start in pool.best_starts]
    if not network.workers and not fed:
        fed = list(guess.stand_in())
    mined = {index: item for pool, item in chosen for index in pool.makers if index in drills}
    return Solids(_ports(fed), _ports([(start, item) for start, item in fed if start.inside]), mined)


def _ports(fed: Sequence[tuple[Start, str]]) -> list[Port]:
    lanes: dict[tuple[int, int, str], list[int | None]] = {}
    for start, item in fed:
        lanes.setdefault((*start.tile, item), []).append(start.lane)
    return [
        Port(item=item, x=x, y=y, lane="left" if used == [0] else "right" if used == [1] else None)
        for (x, y, item), used in sorted(lanes.items(), key=lambda entry: entry[0])
    ]


class _Guess:
    def __init__(self, network: Network, clues: Clues, drills: Set[int]) -> None:
        self.network, self.clues, self.drills = network, clues, drills
        self.game, self.entities = network.topology.game, network.topology.layout.entities
        self.undecided = {index for index, worker in network.workers.items() if worker.duties.chooses}
        self.jobs = {i: w.duties.jobs[0] for i, w in network.workers.items() if i not in self.undecided}
        self.chests = full_chests(network)
        self.starts = [*open_starts(network, clues), *self.chests]
        self.ores = {product.item for resource in self.game.resources.values() for product in resource.products}
        self.fuels: dict[str, str] = {}

    def choose(self) -> list[tuple[Pool, str]]:
        """An item for each pool that can meet a need."""
        tide = Tide(self.network)
        workers = self.network.workers
        tide.pour((workers[i].outlet, job.gives.keys()) for i, job in self.jobs.items() if i not in self.drills)
        demands = dict(self.unmet(tide.present))
        wanted = frozenset(item for _, item in demands)
        pools, offers, chosen = [], [], []
        for pool in pooled(self.network, self.starts, self.undecided | self.drills):
            meets = self.meets(pool, self.options(pool, wanted, tide.present), demands)
            if not pool.nodes and not pool.makers:  # a chest can hold everything that is taken from it
                chosen += [(pool, item) for item in sorted({item for _, item in meets})]
            elif meets:
                pools.append(pool)
                offers.append(self.offer(pool, meets))
        lanes = {(s.tile, s.lane): number for number, pool in enumerate(pools) for s in pool.best_starts}
        belts = {(n, lanes[tile, 1]) for (tile, lane), n in lanes.items() if lane == 0 and (tile, 1) in lanes}
        matched = match(offers, demands, sorted(pair for pair in belts if pair[0] != pair[1])) if offers else {}
        return chosen + [(pools[number], item) for number, item in matched.items()]

    def unmet(self, present: Sequence[Set[str]]) -> Iterator[tuple[Need, float]]:
        for index, worker in self.network.workers.items():
            arriving, duties = present[worker.intake], worker.duties
            for item, rate in self.jobs[index].needs.items() if index in self.jobs else ():
                if item not in arriving and not self.game.items[item].fluid:
                    yield (worker.intake, item), rate
            if duties.fuels and arriving.isdisjoint(duties.fuels):
                fuel = self.fuel(self.entities[index].name, worker)
                yield (worker.intake, fuel), 60 * duties.watts / duties.fuels[fuel]

    def fuel(self, name: str, worker: Worker) -> str:
        if name not in self.fuels:
            fuels = worker.duties.fuels.keys()
            self.fuels[name] = commonest(self.game, fuels & self.ores or fuels)
        return self.fuels[name]

    def options(self, pool: Pool, wanted: Set[str], present: Sequence[Set[str]]) -> Set[str]:
        """What a pool could carry. Where machines load its lanes, nothing else may be put there."""
        options = wanted & made if (made := set[str]().union(*(present[node] for node in pool.nodes))) else wanted
        for index in {self.entities[index].name: index for index in pool.makers}.values():
            if index in self.drills:
                options &= minable(self.game, self.entities[index].name).keys()
            else:
                options &= {item for job in self.network.workers[index].duties.jobs for item in job.gives}
        return options

    def meets(self, pool: Pool, options: Set[str], demands: Mapping[Need, float]) -> list[Need]:
        nodes = [self.network.workers[index].outlet for index in pool.makers] or [s.node for s in pool.starts]
        if not options:
            return []
        tide = Tide(self.network)
        gained = dict.fromkeys(tide.pour((node, options) for node in nodes))
        intakes = (node for node in gained if node in self.network.accepts)
        return [(node, item) for node in intakes for item in sorted(tide.present[node]) if (node, item) in demands]

    def offer(self, pool: Pool, meets: list[Need]) -> Offer:
        starts = pool.best_starts
        per_minute = max((self.network.runs.capacities[node] for node in pool.nodes), default=1e6)
        signed = set[str]().union(*(self.clues.signed(start.tile) for start in starts))
        inside = not pool.makers and starts[0].inside
        return Offer(meets, per_minute, signed, inside, bool(pool.makers))

    def settle_furnaces(self, chosen: Sequence[tuple[Pool, str]]) -> bool:
        """Gives jobs to the furnaces whose product is wanted, or failing that to the last of each chain."""
        workers = self.network.workers
        settled = {
            index: next(job for job in workers[index].duties.jobs if item in job.gives)
            for pool, item in chosen
            for index in pool.makers
            if index in self.undecided
        }
        if not settled and self.undecided:
            feeding = reached(self.network, [workers[index].intake for index in self.undecided], backwards=True)
            last = [index for index in self.undecided if workers[index].outlet not in feeding] or list(self.undecided)
            settled = self.likeliest_jobs(last)
        self.jobs |= settled
        self.undecided -= settled.keys()
        return bool(settled)

    def likeliest_jobs(self, furnaces: Sequence[int]) -> dict[int, Job]:
        """By what the furnaces before them make, or else by the signs on their belts, or else by the icons."""
        workers = self.network.workers
        made, signed = Tide(self.network), Tide(self.network)
        made.pour((workers[i].outlet, job.gives.keys()) for i, job in self.jobs.items() if i not in self.drills)
        made.pour((workers[i].outlet, job.gives.keys()) for i in self.undecided for job in workers[i].duties.jobs)
        signed.pour((start.node, self.clues.signed(start.tile)) for start in self.starts)
        jobs = {}
        for index in furnaces:
            intake, by_input = workers[index].intake, {i: job for job in workers[index].duties.jobs for i in job.needs}
            raw = by_input.keys() & self.ores
            named = {item for item in raw if not self.clues.mentioned.isdisjoint({item, *by_input[item].gives})}
            hints = (made.present[intake], signed.present[intake], named, raw, by_input.keys())
            if inputs := next(filter(None, (hint & by_input.keys() for hint in hints)), None):
                jobs[index] = by_input[commonest(self.game, inputs)]
        return jobs

    def stand_in(self) -> Iterator[tuple[Start, str]]:
        """Belts with no machines carry anything, so any item will do."""
        item = commonest(self.game, (name for name in self.ores if not self.game.items[name].fluid))
        for start in [start for start in self.starts if not start.inside] or self.starts:
            yield start, item
