"""The whole topology of a layout, read in time linear in its size."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Prototype, Recipe
from layoutkit.model.control import UNWATCHED, Control
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.verify.topology.belts import Belts, read_belts
from layoutkit.verify.topology.effects import Boost, boost_of, read_beacons
from layoutkit.verify.topology.ends import InserterEnds, ReachedTile, drop_end, pickup_end
from layoutkit.verify.topology.fluids import Fluids, read_fluids
from layoutkit.verify.topology.grid import occupants
from layoutkit.verify.topology.ground import Deposit, read_deposits
from layoutkit.verify.topology.heat import HeatNetworks, read_heat
from layoutkit.verify.topology.outside import Outside, read_outside
from layoutkit.verify.topology.power import Power, read_circuits, read_power
from layoutkit.verify.topology.quality import at_quality
from layoutkit.verify.topology.recipes import read_recipes

_Kind = TypeVar("_Kind", bound=Prototype)


@dataclass(frozen=True, slots=True)
class Topology:
    layout: Layout
    game: Game
    at: Mapping[Tile, int]
    belts: Belts
    inserters: Mapping[int, InserterEnds]  # by inserter
    drill_outputs: Mapping[int, ReachedTile]  # where each drill for solids, and each recycler, drops
    deposits: Mapping[int, list[Deposit]]  # by drill; empty without a site
    recipes: Mapping[int, Recipe]  # of each machine that is set to one that it can craft; never of a furnace
    fluids: Fluids
    power: Power
    circuits: Mapping[int, list[list[int]]]
    beacons: Mapping[int, list[int]]  # by the machine, drill or lab that they reach
    outside: Outside
    heat: HeatNetworks

    def kind(self, entity: int, table: Mapping[str, _Kind]) -> _Kind:
        """An entity's prototype, from one of the game's tables, with the figures of its quality."""
        built = self.layout.entities[entity]
        return at_quality(self.game, table[built.name], built.quality)

    def is_powered(self, entity: int) -> bool:
        """Whether a pole covers an entity, or it needs none."""
        kind = self.game.entities[self.layout.entities[entity].name]
        return kind.energy.source != "electric" or entity in self.power.networks_of

    def wired_to(self, entity: int) -> set[int]:
        return {member for circuit in self.circuits.get(entity, ()) for member in circuit}

    def reads_only_tanks(self, pump: int) -> bool:
        """Other circuits are not modelled."""
        names = {self.layout.entities[index].name for index in self.wired_to(pump)}
        return names <= {*self.game.pipes, *self.game.pumps, *self.game.poles}

    def boost(self, entity: int, recipe: Recipe | None = None, research: float = 0) -> Boost:
        """The effect on a machine, drill or lab of its modules, its powered beacons and productivity `research`."""
        entities = self.layout.entities
        reaching = self.beacons.get(entity, ())
        working = [entities[beacon] for beacon in reaching if self.is_powered(beacon)]
        return boost_of(self.game, entities[entity], working, len(reaching), recipe, research)


def read_topology(layout: Layout, game: Game, factory: Factory | None = None, control: Control = UNWATCHED) -> Topology:
    """`factory` gives the site and the inputs. The belt that will feed an input keeps its tile from curving."""
    site, inputs = (factory.site, factory.inputs) if factory else (None, ())
    at = occupants(layout, game)
    control.check()
    belts = read_belts(layout, game, [(port.x, port.y) for port in inputs], control)
    control.check()
    recipes = read_recipes(layout, game, {port.item for port in inputs})
    outside = read_outside(layout, game, at, recipes.keys())
    reached = {**outside.covered, **at} if outside.covered else at
    inserters: dict[int, InserterEnds] = {}
    drill_outputs: dict[int, ReachedTile] = {}
    for index, entity in enumerate(control.watching(layout.entities)):
        if inserter := game.inserters.get(entity.name):
            pickup = pickup_end(entity, inserter.pickup, reached, belts.pieces)
            inserters[index] = InserterEnds(pickup, drop_end(entity, inserter.drop, reached, belts.pieces, game))
        elif (drill := game.drills.get(entity.name)) and all(box.role != "output" for box in drill.fluid_boxes):
            drill_outputs[index] = drop_end(entity, drill.drop, reached, belts.pieces, game)
        elif (machine := game.machines.get(entity.name)) and machine.drop:
            drill_outputs[index] = drop_end(entity, machine.drop, reached, belts.pieces, game)
    deposits = read_deposits(layout, game, site) if site else {}
    control.check()
    fluids = read_fluids(layout, game, recipes, deposits)
    control.check()
    power, circuits, beacons = read_power(layout, game, at), read_circuits(layout), read_beacons(layout, game, at)
    return Topology(
        layout, game, at, belts, inserters, drill_outputs, deposits, recipes, fluids, power, circuits, beacons, outside,
        read_heat(layout, game, at, factory),
    )  # fmt: skip
