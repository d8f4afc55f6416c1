"""Which solids come in where, what furnaces smelt and what drills mine: worked out backwards from the recipes."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Resource
from layoutkit.model.control import Control
from layoutkit.model.factory import Port
from layoutkit.verify.flow.jobs import Job
from layoutkit.verify.flow.network import Network, Worker
from layoutkit.verify.flow.spread import Tide, taken_up
from layoutkit.verify.infer.clues import Clues, commonest
from layoutkit.verify.infer.matching import Need, Offer, WantedItem, match
from layoutkit.verify.infer.sources import Pool, UnfedSource, full_chests, open_starts, pooled
from layoutkit.verify.stand_in import ANYTHING


class Solids(NamedTuple):
    inputs: list[Port]
    inside: list[Port]  # those of them that are not open to the outside
    mined: dict[int, Resource]  # by drill


def minable(game: Game, drill: str) -> dict[str, Resource]:
    """By their first product; those that need no fluid, if there are any."""
    fitting = [r for r in game.resources.values() if r.category in game.drills[drill].categories and r.products]
    return {r.products[0].item: r for r in [r for r in fitting if not r.fluid] or fitting}


def only_carries(network: Network) -> bool:
    """Whether it is all belts, inserters and stores, with nothing that could want one item more than another."""
    outside = network.topology.outside
    return not (
        network.workers or network.sealed_outlets or outside.movers or any(map(network.store_of, outside.sealed))
    )


def infer_solids(network: Network, clues: Clues, drills: Set[int], control: Control) -> Solids:
    """`drills` are those whose ore is unknown."""
    guess = _Guess(network, clues, drills)
    if only_carries(network):
        starts = [start for start in guess.starts if not (start.inside or start.spare)] or guess.starts
        return Solids(_ports([(s, ANYTHING) for s in starts]), _ports([(s, ANYTHING) for s in starts if s.inside]), {})
    chosen = guess.choose(control)
    fed = [(start, item) for pool, item in chosen if not pool.makers for start in pool.best_starts]
    fed += [pair for pair in guess.restarts() if pair not in fed]
    game, entities = network.topology.game, network.topology.layout.entities
    made = ((index, item) for pool, item in chosen for index in pool.makers if index in drills)
    mined = {index: ores[item] for index, item in made if item in (ores := minable(game, entities[index].name))}
    return Solids(_ports(fed), _ports([(start, item) for start, item in fed if start.inside]), mined)


def _ports(fed: Sequence[tuple[UnfedSource, str]]) -> list[Port]:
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
        self.ores = {product.item for resource in self.game.resources.values() for product in resource.products}
        self.starts = [*open_starts(network, clues), *full_chests(network)]
        makers = drills | {index for index, worker in network.workers.items() if worker.duties.chooses}
        tide = Tide(network)
        jobs = [(w.outlet, w.duties.jobs[0]) for index, w in network.workers.items() if index not in makers]
        tide.pour((outlet, set(filter(job.gains, job.gives))) for outlet, job in jobs)
        self.present = tide.present  # from the machines whose recipe is set
        self.pools = pooled(network, self.starts, makers)

    def choose(self, control: Control) -> list[tuple[Pool, str]]:
        """An item for each pool that is of use."""
        demands = dict([*self.set_demands(), *self.furnace_demands()])
        wanted = frozenset(item for _, item in demands)
        offers = {n: self.offer(pool, wanted, demands) for n, pool in enumerate(control.watching(self.pools))}
        offers = {number: offer for number, offer in offers.items() if offer.meets or offer.liking}
        lanes = {(start.tile, start.lane): number for number in offers for start in self.pools[number].best_starts}
        belts = {(number, lanes.get((tile, 1), number)) for (tile, lane), number in lanes.items() if lane == 0}
        matched = (
            match(offers, demands, sorted(pair for pair in belts if pair[0] != pair[1]), control) if offers else []
        )
        return [(self.pools[number], item) for number, item in matched]

    def restarts(self) -> Iterator[tuple[UnfedSource, str]]:
        """A chest that requests what is made here, and spoils, is there to start the factory whenever that is gone."""
        for start in self.starts:
            asked = {
                item
                for item in self.clues.requested(start.tile) & self.game.items.keys()
                if self.game.items[item].spoils
            }
            needed = {item for intake, item in self.arrivals([start.node], asked) if item in self.present[intake]}
            yield from ((start, item) for item in sorted(needed))

    def set_demands(self) -> Iterator[tuple[Need, WantedItem]]:
        for worker in self.network.workers.values():
            arriving, duties = self.present[worker.intake], worker.duties
            for item, rate in () if duties.chooses else duties.jobs[0].needs.items():
                if item not in arriving and not (self.game.items[item].fluid or self.game.items[item].stays):
                    yield (worker.intake, item), WantedItem(rate)
            if duties.fuels and arriving.isdisjoint(duties.fuels):
                fuel = commonest(self.game, duties.fuels.keys() & self.ores or duties.fuels)
                yield (worker.intake, fuel), WantedItem(60 * duties.watts / duties.fuels[fuel])

    def furnace_demands(self) -> Iterator[tuple[Need, WantedItem]]:
        for number, pool in enumerate(self.pools):
            products = self.liking(pool.makers[0]) if pool.makers else {}
            for worker in (self.network.workers[index] for index in pool.makers if index not in self.drills):
                for product, job in self.smelting(worker).items():
                    for item, rate in job.needs.items() if product in products else ():
                        yield (worker.intake, item), WantedItem(rate, (number, product))

    def smelting(self, furnace: Worker) -> dict[str, Job]:
        """The jobs that a furnace might be meant for, by product. What other machines hand it settles the matter."""
        jobs = [job for job in furnace.duties.jobs if job.gives]
        if any(job.needs.keys() <= self.present[furnace.intake] for job in jobs):
            return {}
        return {next(iter(job.gives)): job for job in jobs if not self.game.recipes[job.name].hidden}

    def liking(self, maker: int) -> dict[str, float]:
        """What a furnace or drill can make. Best is what the blueprint names, and next the commonest ore."""
        worker = self.network.workers[maker]
        if maker in self.drills:
            inputs = {item: item for item in minable(self.game, self.entities[maker].name)}
        else:
            inputs = {product: next(iter(job.needs)) for product, job in self.smelting(worker).items()}
        if not inputs:
            return {item: 1 for job in taken_up(worker, self.present[worker.intake]) for item in job.gives}
        usual = commonest(self.game, self.ores & set(inputs.values()) or inputs.values())
        named = self.clues.mentioned
        return {p: 1 + (item == usual) + 4 * (p in named or item in named & self.ores) for p, item in inputs.items()}

    def offer(self, pool: Pool, wanted: Set[str], demands: Mapping[Need, WantedItem]) -> Offer:
        liking = self.liking(pool.makers[0]) if pool.makers else {}
        options = wanted & liking.keys() if pool.makers else wanted
        # Where machines load the lanes already, nothing else may be put there.
        if loaded := set[str]().union(*(self.present[node] for node in pool.nodes)):
            options &= loaded
        starts = [] if pool.makers else pool.best_starts
        if (requests := [self.clues.requested(start.tile) for start in starts]) and all(requests):
            asked = set[str]().union(*requests)
            options = options & asked if asked <= self.game.items.keys() else options
        nodes = [self.network.workers[index].outlet for index in pool.makers] + [start.node for start in starts]
        return Offer(
            meets=[need for need in self.arrivals(nodes, options) if need in demands] if options else [],
            per_minute=max((self.network.runs.capacities[node] for node in pool.nodes), default=math.inf),
            signed=set[str]().union(*(self.clues.signed(start.tile) for start in starts)),
            liking=liking,
            inside=any(start.inside for start in starts),
            single=bool(pool.nodes or pool.makers),
        )

    def arrivals(self, nodes: Sequence[int], items: Set[str]) -> Iterator[Need]:
        tide = Tide(self.network)
        for node in dict.fromkeys(tide.pour((node, items) for node in nodes)):
            if node in self.network.accepts:
                yield from ((node, item) for item in sorted(tide.present[node]))
