"""Electric networks as grids."""

from collections import Counter, defaultdict

from layoutkit.verify.sim.build.tables import Tables, add
from layoutkit.verify.sim.state import GRID, TICKS_PER_SECOND, UNLIMITED, UNPOWERED, GridRow
from layoutkit.verify.topology import sun


def assign_grids(tables: Tables) -> None:
    """Power is unlimited, unless the factory has engines or panels of its own, or stands on a site that needs them."""
    topology, game, site = tables.topology, tables.topology.game, tables.factory.site
    power, entities = topology.power, topology.layout.entities
    tables.grids += [GridRow(satisfaction=1), GridRow(satisfaction=0)]
    panels, load = sun.modelled_panels(topology, tables.factory), tables.factory.load_watts
    engines = [index for index in power.generators if entities[index].name in game.generators or index in panels]
    if len(engines) < len(power.generators):
        tables.notes.append("Not all its sources of power are modelled, so power is unlimited.")
    elif site.power == "steam" if site else engines:
        # Engines with no machines to drive are a power station, which feeds a network outside.
        exports = not (site or load or any(e.name in game.machines or e.name in game.drills for e in entities))
        if exports:
            tables.notes.append("It runs flat out, as if wired to a network that takes all its power.")
        driven = sorted({network for index in engines for network in power.networks_of.get(index, ())[:1]})
        grids = {network: add(tables.grids, GridRow(float(exports), exports=int(exports))) for network in driven}
        for index, networks in power.networks_of.items():
            own = [grids[network] for network in networks if network in grids]
            tables.grid_of[index] = own[0] if own else UNLIMITED if exports else UNPOWERED
        _add_sun_and_load(tables, engines)
        return
    tables.grid_of = dict.fromkeys(power.networks_of, UNLIMITED)


def _add_sun_and_load(tables: Tables, sources: list[int]) -> None:
    """A run starts in the morning, when the light has risen to its mean. The load is on the largest network."""
    topology, factory = tables.topology, tables.factory
    members: dict[int, list[int]] = defaultdict(list)
    for index, number in tables.grid_of.items():
        members[number].append(index)
    sizes = Counter(tables.grid_of[index] for index in sources if index in tables.grid_of)
    for number in sizes:
        grid, field = tables.grids[number], sun.solar_field(topology, factory, members[number])
        grid.solar, grid.day = field.peak_watts / TICKS_PER_SECOND, round(field.day_seconds * TICKS_PER_SECOND)
        grid.twilight, grid.dark_from = sun.TWILIGHT, sun.FULL_LIGHT / 2 + sun.TWILIGHT
        grid.first_noon = grid.dark_from - sun.MEAN_LIGHT * sun.TWILIGHT
        if factory.load_watts:
            grid.capacity, grid.flow = field.stored_joules, field.flow_watts / TICKS_PER_SECOND
    for number, _ in sizes.most_common(1):
        tables.grids[number].load = factory.load_watts / TICKS_PER_SECOND


def connect_grids(tables: Tables) -> None:
    """List each grid's engines and the actors that draw on it, once they all exist."""
    game, entities = tables.topology.game, tables.topology.layout.entities
    engines: dict[int, list[int]] = {number: [] for number in range(UNPOWERED + 1, len(tables.grids))}
    members: dict[int, list[int]] = {number: [] for number in engines}
    for index, number in tables.grid_of.items() if engines else ():
        name = entities[index].name
        if number not in engines:
            continue
        if name not in game.generators:
            energy = tables.topology.kind(index, game.entities).energy
            constant = energy.watts if name in game.beacons or name in game.pumps else 0
            tables.grids[number].drain += (energy.drain + constant) / TICKS_PER_SECOND
        elif index in tables.holder_of:
            engines[number].append(tables.holders[tables.holder_of[index]].first_slot)
    for number, actor in enumerate(tables.actors):
        if actor.grid in members:
            members[actor.grid].append(number)
    for number in engines:
        grid = tables.grids[number]
        grid.first_engine, grid.first_member, grid.end_member = tables.link(engines[number], members[number])
        tables.add_actor(GRID, number)
