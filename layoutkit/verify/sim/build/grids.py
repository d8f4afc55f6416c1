"""Electric networks as grids."""

from layoutkit.verify.sim.build.tables import Tables, add
from layoutkit.verify.sim.state import GRID, TICKS_PER_SECOND, UNLIMITED, UNPOWERED, GridRow


def assign_grids(tables: Tables) -> None:
    """Power is unlimited, unless the factory has engines of its own or stands on a site that needs them."""
    topology, game, site = tables.topology, tables.topology.game, tables.factory.site
    power, entities = topology.power, topology.layout.entities
    tables.grids += [GridRow(satisfaction=1), GridRow(satisfaction=0)]
    engines = [index for index in power.generators if entities[index].name in game.generators]
    if len(engines) < len(power.generators):
        tables.notes.append("Only steam engines and turbines are modelled as sources of power, so power is unlimited.")
    elif site.power == "steam" if site else engines:
        # Engines with no machines to drive are a power station, which feeds a network outside.
        exports = site is None and not any(e.name in game.machines or e.name in game.drills for e in entities)
        if exports:
            tables.notes.append("The engines run flat out, as if wired to a network that takes all their power.")
        driven = sorted({network for index in engines for network in power.networks_of.get(index, ())[:1]})
        grids = {network: add(tables.grids, GridRow(float(exports), exports=int(exports))) for network in driven}
        for index, networks in power.networks_of.items():
            own = [grids[network] for network in networks if network in grids]
            tables.grid_of[index] = own[0] if own else UNLIMITED if exports else UNPOWERED
        return
    tables.grid_of = dict.fromkeys(power.networks_of, UNLIMITED)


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
