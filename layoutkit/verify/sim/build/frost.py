"""What could freeze, and the actors that stand still with it."""

from collections import defaultdict
from collections.abc import Mapping

from layoutkit.verify.sim.build.tables import Tables
from layoutkit.verify.sim.state import FROST, INSERTER, TICKS_PER_SECOND, Freezable


def build_frost(tables: Tables) -> None:
    """All starts frozen. What has no heat pipe beside it stays so, and needs no row."""
    topology, heat = tables.topology, tables.topology.heat
    if not heat.warmers:
        return
    inserters = {actor.row: number for number, actor in enumerate(tables.actors) if actor.kind == INSERTER}
    on_track = defaultdict(set, {number: {track.exit} - {-1} for number, track in enumerate(tables.tracks)})
    for tap in tables.taps:
        on_track[tap.track].add(tap.actor)
    for index, warmers in heat.warmers.items():
        if not all(map(heat.is_modelled, warmers)):
            continue
        actors = sorted(_actors_of(tables, index, inserters, on_track))
        for number in actors:
            tables.actors[number].frozen += 1
            tables.actors[number].pace = 0
        if warmers:
            watts = topology.game.entities[topology.layout.entities[index].name].heating_watts
            spans = tables.link((tables.cell_of[warmer] for warmer in warmers), actors)
            tables.freezables.append(Freezable(watts / TICKS_PER_SECOND, topology.game.freezing_temperature, *spans))
    tables.add_actor(FROST, len(tables.freezables))


def _actors_of(tables: Tables, index: int, inserters: Mapping[int, int], on_track: Mapping[int, set[int]]) -> set[int]:
    """One frozen belt stops its whole run, and one frozen pipe, pump or engine its pipelines."""
    topology, entity = tables.topology, tables.topology.layout.entities[index]
    if entity.name in topology.game.belts:
        parts = (part for tile in entity.tiles() for lane in (0, 1) for part in tables.stretches.get((tile, lane), ()))
        return set[int]().union(*(on_track[part.track] for part in parts))
    actors = {tables.holders[tables.holder_of[index]].actor} - {-1} if index in tables.holder_of else set()
    actors |= {inserters[tables.inserter_of[index]]} if index in tables.inserter_of else set()
    if actors:
        return actors
    segments = {topology.fluids.segment_of.get(index), *(port.segment for port in topology.fluids.ports.get(index, ()))}
    return {tables.segments[segment].actor for segment in segments if segment is not None}
