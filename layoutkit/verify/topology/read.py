"""The whole topology of a layout, read in time linear in its size."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Recipe
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.model.site import Site
from layoutkit.verify.topology.belts import Belts, read_belts
from layoutkit.verify.topology.effects import Boost, boost_of, read_beacons
from layoutkit.verify.topology.ends import Arm, End, drop_end, pickup_end
from layoutkit.verify.topology.fluids import Fluids, read_fluids
from layoutkit.verify.topology.grid import occupants
from layoutkit.verify.topology.ground import Deposit, read_deposits
from layoutkit.verify.topology.power import Power, read_circuits, read_power


@dataclass(frozen=True, slots=True)
class Topology:
    layout: Layout
    game: Game
    at: Mapping[Tile, int]
    belts: Belts
    arms: Mapping[int, Arm]  # by inserter
    chutes: Mapping[int, End]  # where each drill for solids drops
    deposits: Mapping[int, list[Deposit]]  # by drill; empty without a site
    recipes: Mapping[int, Recipe]  # of each machine that is set to one that it can craft; never of a furnace
    fluids: Fluids
    power: Power
    circuits: Mapping[int, list[list[int]]]
    beacons: Mapping[int, list[int]]  # by the machine, drill or lab that they reach

    def is_powered(self, entity: int) -> bool:
        """Whether a pole covers an entity, or it needs none."""
        kind = self.game.entities[self.layout.entities[entity].name]
        return kind.energy.source != "electric" or entity in self.power.networks_of

    def boost(self, entity: int, recipe: Recipe | None = None, research: float = 0) -> Boost:
        """The effect on a machine, drill or lab of its modules, its powered beacons and productivity `research`."""
        entities = self.layout.entities
        reaching = self.beacons.get(entity, ())
        working = [entities[beacon] for beacon in reaching if self.is_powered(beacon)]
        return boost_of(self.game, entities[entity], working, len(reaching), recipe, research)


def read_topology(layout: Layout, game: Game, site: Site | None = None, fed: Iterable[Tile] = ()) -> Topology:
    """`fed` are the input tiles. The belt that will bring their items keeps them from curving."""
    at = occupants(layout)
    belts = read_belts(layout, game, fed)
    arms: dict[int, Arm] = {}
    chutes: dict[int, End] = {}
    for index, entity in enumerate(layout.entities):
        if inserter := game.inserters.get(entity.name):
            pickup = pickup_end(entity, inserter.pickup, at, belts.pieces)
            arms[index] = Arm(pickup, drop_end(entity, inserter.drop, at, belts.pieces, game))
        elif (drill := game.drills.get(entity.name)) and all(box.role != "output" for box in drill.fluid_boxes):
            chutes[index] = drop_end(entity, drill.drop, at, belts.pieces, game)
    deposits = read_deposits(layout, game, site) if site else {}
    recipes = _set_recipes(layout, game)
    fluids = read_fluids(layout, game, recipes, deposits)
    power, circuits, beacons = read_power(layout, game, at), read_circuits(layout), read_beacons(layout, game, at)
    return Topology(layout, game, at, belts, arms, chutes, deposits, recipes, fluids, power, circuits, beacons)


def furnace_recipes(game: Game, furnace: str) -> dict[str, Recipe]:
    """What a furnace does with each item that it accepts."""
    categories = set(game.machines[furnace].categories)
    fitting = [r for r in game.recipes.values() if len(r.ingredients) == 1 and categories.intersection(r.categories)]
    return {recipe.ingredients[0].item: recipe for recipe in reversed(fitting)}


def _set_recipes(layout: Layout, game: Game) -> dict[int, Recipe]:
    recipes: dict[int, Recipe] = {}
    for index, entity in enumerate(layout.entities):
        machine = game.machines.get(entity.name)
        if machine is None or machine.type == "furnace":
            continue
        recipe = game.recipes.get(machine.fixed_recipe or entity.recipe or "")
        if recipe and any(category in machine.categories for category in recipe.categories):
            recipes[index] = recipe
    return recipes
