"""Missing poles and missing wires."""

import math
from collections.abc import Iterator, Sequence

from networkx.utils import UnionFind

from layoutkit.game.prototypes import Pole
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.words import described, finding, others
from layoutkit.verify.flow.grids import steam_grids
from layoutkit.verify.topology.grid import entities_around, tiles_around
from layoutkit.verify.topology.quality import at_quality
from layoutkit.verify.topology.read import Topology

_MOST_HOLES = 20  # past this, the rest are reported as one


def unpowered(topology: Topology) -> list[int]:
    """The entities that need a pole to do their part, and have none."""
    game = topology.game
    modelled = (name for name, kind in game.entities.items() if kind.energy.source == "electric")
    electric = set(modelled) - game.others.keys()
    covered = topology.power.networks_of
    return [i for i, entity in enumerate(topology.layout.entities) if entity.name in electric and i not in covered]


def power_faults(topology: Topology, factory: Factory) -> Iterator[Finding]:
    entities, dark = topology.layout.entities, unpowered(topology)
    if dark and not topology.power.networks:
        message = f"There are no poles, so {len(dark)} machines and inserters have no power. Add poles, wired together."
        yield finding("unpowered", entities[dark[0]], message)
        return
    poles = _Poles(topology)
    yield from poles.fill_holes(dark)
    yield from poles.join_networks(factory)
    if factory.site and factory.site.power == "steam" and not topology.power.generators:
        for grid in list(steam_grids(topology, factory))[:1]:
            message = (
                "Nothing generates power on this site. Add boilers and steam engines, or set its power to external."
            )
            yield finding("unpowered", entities[grid.members[0]], message)


class _Poles:
    """The pole networks, as they would be after each remedy so far."""

    def __init__(self, topology: Topology) -> None:
        self.topology, self.entities = topology, topology.layout.entities
        self.network_of = {pole: number for number, poles in enumerate(topology.power.networks) for pole in poles}
        self.joined = UnionFind()

    def kind(self, pole: int) -> Pole:
        return self.topology.kind(pole, self.topology.game.poles)

    def fill_holes(self, dark: Sequence[int]) -> Iterator[Finding]:
        left, poles = dict.fromkeys(dark), self.topology.game.poles
        for _ in range(_MOST_HOLES):
            if not left:
                return
            first = self.entities[next(iter(left))]
            nearest = min(self.network_of, key=lambda pole: math.dist(self.entities[pole].centre, first.centre))
            spot, lit, networks = self.best_spot(first, poles[self.entities[nearest].name], left)
            lit.add(next(iter(left)))
            for network in networks:
                self.joined.union(network, min(networks))
            left = {index: None for index in left if index not in lit}
            shown = self.entities[min(lit, key=lambda i: math.dist(self.entities[i].centre, spot or first.centre))]
            where = f"at {spot}" if spot else "beside it"
            remedy = f"Put a {self.entities[nearest].name} {where}, wired to the others."
            yield finding("unpowered", shown, f"No pole powers this {described(shown)}.{others(len(lit))} {remedy}")
        if left:
            first = self.entities[next(iter(left))]
            yield finding("unpowered", first, f"No pole powers this {described(first)}.{others(len(left))} Add poles.")

    def best_spot(self, near: Entity, kind: Pole, dark: dict[int, None]) -> tuple[Tile | None, set[int], set[int]]:
        """The free place for a pole that powers `near` and the most besides; what it powers; what it reaches."""
        at, reach = self.topology.at, kind.supply_distance
        span = reach + kind.wire_reach + near.width + near.height
        poles = [pole for pole in self.network_of if math.dist(self.entities[pole].centre, near.centre) <= span]
        best: tuple[Tile | None, set[int], set[int]] = None, set(), set()
        for tile in tiles_around(near, near.width / 2 + reach, near.height / 2 + reach):
            new = Entity(kind.name, *tile, kind.width, kind.height)
            if any(covered in at for covered in new.tiles()):
                continue
            lit = entities_around(at, new, reach, reach) & dark.keys()
            networks = {self.network_of[pole] for pole in poles if self.reaches(new, pole)}
            if at[near.x, near.y] in lit and (len(lit), len(networks)) > (len(best[1]), len(best[2])):
                best = tile, lit, networks
        return best

    def reaches(self, pole: Entity, other: int) -> bool:
        game = self.topology.game
        reach = min(at_quality(game, game.poles[pole.name], pole.quality).wire_reach, self.kind(other).wire_reach)
        return math.dist(pole.centre, self.entities[other].centre) <= reach

    def join_networks(self, factory: Factory) -> Iterator[Finding]:
        """One fault for all the wires that could be there, and one for each gap that no wire spans."""
        needed = self.needed_networks() - (set() if factory.site else self.self_sufficient())
        if len({self.joined[number] for number in needed}) < 2:
            return
        if missing := self.add_wires():
            a, b = (self.entities[pole] for pole in missing[0])
            yield finding(
                "unwired",
                a,
                f"This pole is not wired to the one at {(b.x, b.y)}.{others(len(missing))} "
                "Poles in a blueprint do not join each other by themselves: connect them with copper wire.",
            )
        parts: dict[int, list[int]] = {}
        for pole, number in self.network_of.items():
            parts.setdefault(self.joined[number], []).append(pole)
        live = sorted((parts[root] for root in {self.joined[n] for n in needed}), key=lambda p: (-len(p), p))
        for island in live[1:_MOST_HOLES]:
            a, b = self.closest(island, live[0])
            message = f"This pole is cut off from the main network. Add poles between it and the one at {(b.x, b.y)}."
            yield finding("split-power", a, message)

    def needed_networks(self) -> set[int]:
        """Those that something depends on, which leaves out a pole that powers only what others do."""
        sizes = [len(poles) for poles in self.topology.power.networks]
        modelled = (
            networks
            for index, networks in self.topology.power.networks_of.items()
            if self.entities[index].name not in self.topology.game.others
        )
        return {max(networks, key=sizes.__getitem__) for networks in modelled}

    def self_sufficient(self) -> set[int]:
        """The lesser networks that have both generators and consumers. Players keep these apart on purpose."""
        power = self.topology.power
        generators = set(power.generators)
        supplied = {number for index in generators for number in power.networks_of.get(index, ())}
        drawn = {
            number for index, numbers in power.networks_of.items() if index not in generators for number in numbers
        }
        return supplied & drawn - {max(range(len(power.networks)), key=lambda n: len(power.networks[n]), default=0)}

    def add_wires(self) -> list[tuple[int, int]]:
        cell = max(self.kind(pole).wire_reach for pole in self.network_of)
        cells: dict[tuple[float, float], dict[Tile, int]] = {}
        added = []
        for pole, network in self.network_of.items():
            entity = self.entities[pole]
            column, row = entity.x // cell, entity.y // cell
            near = (cells.get((column + dx, row + dy), {}) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
            for other in (other for poles in near for other in poles.values()):
                if self.joined[network] != self.joined[self.network_of[other]] and self.reaches(entity, other):
                    self.joined.union(network, self.network_of[other])
                    added.append((other, pole))
            cells.setdefault((column, row), {})[entity.x, entity.y] = pole
        return added

    def closest(self, island: Sequence[int], mainland: Sequence[int]) -> tuple[Entity, Entity]:
        """A close pair of poles, one from each, found by stepping to and fro."""
        a = b = self.entities[island[0]]
        for _ in range(3):
            b = self.nearest(mainland, a)
            a = self.nearest(island, b)
        return a, b

    def nearest(self, poles: Sequence[int], to: Entity) -> Entity:
        return min((self.entities[pole] for pole in poles), key=lambda pole: math.dist(pole.centre, to.centre))
