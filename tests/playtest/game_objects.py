"""The game's objects for the stand-in. They have only members that the game's have, and raise for any other.

What was really built is run by the simulator with no ports, so nothing moves unless the mod feeds, drains, powers and
fuels it. Where the game's ways are not known, the less convenient one is taken: a paste lands off centre, ghosts come
in reverse, and an item put at the back of a belt does not close up.
"""

import json
import math
from collections import Counter
from dataclasses import replace

from layoutkit import Direction, Entity, Factory, Layout, Patch, Site, Wire, read_blueprint
from layoutkit.model.factory import Research

STATUSES = ("working", "no_power", "no_fuel", "no_ingredients", "full_output", "normal")
DEFINES = {
    "events": {"on_tick": 0},
    "build_mode": {"forced": 1},
    "rocket_silo_status": {"building_rocket": 0, "rocket_ready": 1},
    "entity_status": {name: number for number, name in enumerate(STATUSES, 1)},
}
MODULES, SPACING, TILE = 4, 64, 256
SOURCE = "hidden-electric-energy-interface"


class World:
    """All that a save holds, but for the mod's `storage`."""

    def __init__(self, game, version, technology):
        self.game, self.version, self.technology = game, version, technology
        self.force = self.simulator = None
        self.entities, self.wires, self.sources, self.water, self.ore = [], [], [], set(), {}

    def start(self):
        from layoutkit import Simulator

        force, kinds = self.force, self.game.inserters
        powered = {source._network for source in self.sources if source.energy}
        built = [replace(e._entity, modules=tuple(e._modules)) for e in self.entities]
        for number, entity in enumerate(self.entities):
            if powered and entity.type == "electric-pole" and entity.electric_network_id not in powered:
                built[number] = replace(built[number], name="wooden-chest")
        bonuses = {False: force.inserter_stack_size_bonus, True: force.bulk_inserter_capacity_bonus}
        unit = force.current_research and self.technology["unit"]
        wells = {name for name, item in self.game.items.items() if item.fluid}
        patches = [
            Patch(name=name, tiles=(tile,), well_yield=amount / 300_000 if name in wells else 1)
            for tile, (name, amount) in self.ore.items()
        ]
        factory = Factory(
            game=self.game.name,
            blueprint="",
            hand_sizes={name: 1 + kind.hand_bonus + bonuses[kind.bulk] for name, kind in kinds.items()},
            belt_stack=1 + force.belt_stack_size_bonus,
            mining_productivity=force.mining_drill_productivity_bonus,
            recipe_productivity={n: r.productivity_bonus for n, r in force.recipes.items() if r.productivity_bonus},
            research=unit and Research(packs=[pack for pack, _ in unit["ingredients"]], seconds=unit["time"]),
            site=Site(
                area=(-500, -500, 500, 500),
                resources=patches,
                water=[tile * 2 for tile in self.water],
                power="external" if powered else "steam",
            ),
        )
        self.simulator = Simulator(factory, Layout(tuple(built), tuple(self.wires)))
        for entity in self.entities:
            for item, amount in entity._waiting.items():
                self.simulator.put(entity._tile, item, amount)

    def network_of(self, number):
        network = {number}
        while more := {end for w in self.wires if network & {w.a, w.b} for end in (w.a, w.b)} - network:
            network |= more
        return 1 + min(network)


class LuaRecipe:
    def __init__(self, name):
        self.name, self.productivity_bonus = name, 0


class LuaFlowStatistics:
    def __init__(self, world, fluid):
        self._world, self._fluid = world, fluid

    @property
    def input_counts(self):
        items, made = self._world.game.items, self._world.simulator.produced if self._world.simulator else {}
        return {name: n for name, n in made.items() if n and name in items and items[name].fluid == self._fluid}


class LuaForce:
    def __init__(self, world):
        self._world, self._has_recipes, self.current_research = world, False, None
        self.recipes = {name: LuaRecipe(name) for name in world.game.recipes}
        self._forget()

    def _forget(self):
        self.inserter_stack_size_bonus = self.bulk_inserter_capacity_bonus = 0
        self.belt_stack_size_bonus = self.mining_drill_productivity_bonus = 0

    def enable_all_recipes(self):
        self._has_recipes = True

    def add_research(self, name):
        self.current_research = name if name == (self._world.technology or {}).get("name") else None
        return self.current_research is not None

    @property
    def research_progress(self):
        done = self._world.simulator.produced.get("research", 0) if self._world.simulator else 0
        return done / self._world.technology["unit"]["count"]

    def get_item_production_statistics(self, surface):
        return LuaFlowStatistics(self._world, fluid=False)

    def get_fluid_production_statistics(self, surface):
        return LuaFlowStatistics(self._world, fluid=True)


class LuaSurface:
    def __init__(self, world):
        self._world, self._asked, self._reach, self._water, self._ore = world, 0, 0, set(), {}
        self.generate_with_lab_tiles = self.ignore_surface_conditions = self.always_day = False

    def request_to_generate_chunks(self, position, radius):
        self._asked = 32 * radius

    def force_generate_chunk_requests(self):
        self._reach = self._asked if self.generate_with_lab_tiles else 0

    def set_tiles(self, tiles):
        self._water |= {tuple(map(math.floor, tile["position"])) for tile in tiles if tile["name"] == "water"}
        self._world.water = self._water

    def create_entity(self, spec):
        world, name, position = self._world, spec["name"], spec["position"]
        tile = tuple(map(math.floor, (position["x"], position["y"]) if "x" in position else position))
        if name in world.game.resources:
            self._ore[tile], world.ore = (name, spec["amount"]), self._ore
            return None
        if name != SOURCE:
            return LuaEntity(world, Entity(name, *tile, direction=Direction(spec["direction"] // 4)))._stand()
        source = LuaEntity(world, Entity(name, *tile))
        pole = next(e for e in world.entities if e.type == "electric-pole" and e.position == position)
        source._network = pole.electric_network_id
        world.sources.append(source)
        return source

    def _takes(self, entity):
        game, tiles = self._world.game, list(entity.tiles())
        if any(tile in self._water or max(map(abs, tile)) >= self._reach for tile in tiles):
            return False
        if drill := game.drills.get(entity.name):
            x, y = entity.centre
            return any(max(abs(i + 0.5 - x), abs(j + 0.5 - y)) <= drill.radius for i, j in self._ore)
        return entity.name != "offshore-pump" or entity.direction.ahead(tiles[0]) in self._water


class LuaItemStack:
    def __init__(self, world):
        self._world, self._layout = world, None

    def set_stack(self, stack):
        return True

    def import_stack(self, string):
        self._layout = read_blueprint(string, self._world.game)
        return 0

    def build_blueprint(self, spec):
        left, top, right, bottom = self._layout.bounds
        layout = self._layout.shifted(1 - (left + right) // 2, -2 - (top + bottom) // 2)
        ghosts, taken = {}, set()
        for number, entity in enumerate(layout.entities):
            if spec["surface"]._takes(entity) and taken.isdisjoint(entity.tiles()):
                taken.update(entity.tiles())
                recipe = entity.recipe if spec["force"]._has_recipes else None
                ghosts[number] = LuaEntity(self._world, replace(entity, recipe=recipe))
        for wire in layout.wires:
            if wire.a in ghosts and wire.b in ghosts:
                ghosts[wire.a]._wired.append((ghosts[wire.b], wire.colour))
                ghosts[wire.b]._wired.append((ghosts[wire.a], wire.colour))
        return list(ghosts.values())[::-1]


class LuaInventory:
    def __init__(self, slots):
        self._slots = slots

    def insert(self, items):
        self._slots += [items["name"]] * items["count"]
        return items["count"]


class LuaTransportLine:
    """A position is the distance from the front. Before the factory runs, it keeps its own items."""

    line_length = 1

    def __init__(self, entity, lane):
        self._entity, self._lane, self._run = entity, lane, getattr(entity._world.simulator, "_run", None)
        self._stretch = self._run and self._run.tables.stretches[entity._tile, lane][-1]

    def _load(self):
        if not self._run:
            return self._entity._lanes[self._lane]
        return [(spot - self._stretch.low, *pile) for spot, *pile in self._run.load_of(self._stretch.track)]

    def _store(self, load):
        if not self._run:
            self._entity._lanes[self._lane] = load
            return
        self._run.set_load(self._stretch.track, [(spot + self._stretch.low, *pile) for spot, *pile in load])
        self._run.wake_all()

    def can_insert_at(self, position):
        return 0 <= position <= 1 and all(abs(position * TILE - spot) >= SPACING for spot, *_ in self._load())

    def can_insert_at_back(self):
        return self.can_insert_at(7 / 8)

    def insert_at(self, position, items, belt_stack_size=1):
        if fits := self.can_insert_at(position):
            number = list(self._entity._world.game.items).index(items["name"])
            self._store([*self._load(), (round(position * TILE), number, min(items["count"], belt_stack_size))])
        return fits

    def insert_at_back(self, items, belt_stack_size=1):
        return self.insert_at(7 / 8, items, belt_stack_size)

    def get_detailed_contents(self):
        return [{"position": spot / TILE} for spot, *_ in self._load() if 0 <= spot < TILE]

    def get_contents(self):
        counts = Counter(self._run.names[item] for spot, item, n in self._load() if 0 <= spot < TILE for _ in range(n))
        return [{"name": name, "quality": "normal", "count": count} for name, count in counts.items()]

    def clear(self):
        load = self._load()
        if len(kept := [entry for entry in load if not 0 <= entry[0] < TILE]) < len(load):
            self._store(kept)


class LuaEntity:
    """A ghost until it is revived."""

    valid, rocket_silo_status = True, 0

    def __init__(self, world, entity):
        self._world, self._entity, self._tile = world, entity, (entity.x, entity.y)
        self._number, self._wired, self._modules, self._waiting, self._lanes = None, [], [], Counter(), [[], []]
        self.name = self.ghost_name = entity.name
        self.type = world.game.entities[entity.name].type if entity.name != SOURCE else "electric-energy-interface"
        self.position = dict(zip("xy", entity.centre, strict=True))
        self.direction, self.mirroring, self.belt_to_ground_type = 4 * entity.direction, entity.mirror, entity.tunnel
        self.energy = self.electric_buffer_size = 0

    def _stand(self):
        self._number = len(self._world.entities)
        self._world.entities.append(self)
        standing = [(other._number, colour) for other, colour in self._wired if other._number is not None]
        self._world.wires += [Wire(number, self._number, colour) for number, colour in standing]
        return self

    def revive(self):
        proxy = LuaEntity(self._world, self._entity) if self._entity.modules else None
        return {}, self._stand(), proxy

    def destroy(self):
        self.valid = False

    @property
    def insert_plan(self):
        slots = enumerate(self._entity.modules)
        return [{"id": {"name": m}, "items": {"in_inventory": [{"inventory": MODULES, "stack": n}]}} for n, m in slots]

    def get_inventory(self, index):
        return LuaInventory(self._modules) if index == MODULES else None

    def get_recipe(self):
        return self._entity.recipe and LuaRecipe(self._entity.recipe)

    @property
    def electric_network_id(self):
        return self._world.network_of(self._number)

    def get_transport_line(self, lane):
        assert self.name in self._world.game.belts, f"{self.name} has no transport line"
        return LuaTransportLine(self, lane - 1)

    def _put(self, item, amount):
        if self._world.simulator:
            return self._world.simulator.put(self._tile, item, amount)
        self._waiting[item] += amount
        return amount

    def _take(self, item, amount):
        return self._world.simulator.take(self._tile, item, amount) if self._world.simulator else 0

    def insert(self, items):
        return self._put(items["name"], items["count"])

    def insert_fluid(self, fluid):
        return self._put(fluid["name"], fluid["amount"])

    def remove_item(self, items):
        return self._take(items["name"], items["count"])

    def get_item_count(self, items):
        held = self._world.simulator.contents(self._tile) if self._world.simulator else self._waiting
        return held.get(items["name"], 0)

    def remove_fluid(self, fluid):
        assert self._world.version == "2.0", "remove_fluid takes an index"
        return self._take(fluid["name"], fluid["amount"])

    def extract_fluid(self, fluid):
        assert self._world.version == "2.1", "LuaEntity doesn't contain key extract_fluid"
        return self._take(fluid["name"], fluid["amount"])

    @property
    def status(self):
        status = self._world.simulator.status(self._tile) if self._world.simulator else "idle"
        name = {"idle": "normal", "output-full": "full_output"}.get(status, status.replace("-", "_"))
        return DEFINES["entity_status"][name]

    @property
    def products_finished(self):
        assert self.type in ("assembling-machine", "furnace", "rocket-silo"), "Entity is not crafting-machine"
        if (run := getattr(self._world.simulator, "_run", None)) is None or self._number not in run.tables.holder_of:
            return 0
        holder = run.tables.holder_of[self._number]
        job = run.rows["holders"]["job"][holder]
        product = self._world.game.recipes[run.tables.job_names[job]].products[0]
        return int(run.rows["slots"]["total"][run.tables.jobs[job].first_product] / product.amount)


class LuaGameScript:
    def __init__(self, world):
        self._world = world

    def create_surface(self, name):
        return LuaSurface(self._world)

    def create_force(self, name):
        self._world.force = LuaForce(self._world)
        return self._world.force

    def create_inventory(self, size):
        return LuaInventory([LuaItemStack(self._world)])


class LuaHelpers:
    def __init__(self, output):
        self._output = output

    def json_to_table(self, text):
        return json.loads(text)

    def table_to_json(self, table):
        return json.dumps(table)

    def write_file(self, name, text):
        self._output.mkdir(exist_ok=True)
        (self._output / name).write_text(text, encoding="utf-8")
