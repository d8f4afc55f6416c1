"""All the tables of a factory, in the order in which their actors run within a tick."""

from collections import Counter, defaultdict

from layoutkit.model.control import Control
from layoutkit.model.factory import Factory
from layoutkit.verify.sim.build.frost import build_frost
from layoutkit.verify.sim.build.grids import assign_grids, connect_grids
from layoutkit.verify.sim.build.heat import build_heat
from layoutkit.verify.sim.build.holders import build_holders, items_present
from layoutkit.verify.sim.build.inserters import build_inserters
from layoutkit.verify.sim.build.plumbing import build_plumbing
from layoutkit.verify.sim.build.spoiling import build_spoiling, list_perishables
from layoutkit.verify.sim.build.tables import Tables
from layoutkit.verify.sim.build.tracks import build_tracks
from layoutkit.verify.sim.state import INSERTER
from layoutkit.verify.topology.read import Topology


def assemble(topology: Topology, factory: Factory, control: Control, *, by_hand: bool) -> Tables:
    """With `by_hand`, room is left for any fuel or ore that may be put in later."""
    tables = Tables(topology, factory, {name: number for number, name in enumerate(topology.game.items)}, control)
    present = items_present(tables, by_hand)
    list_perishables(tables, present, by_hand=by_hand)
    assign_grids(tables)
    build_tracks(tables)
    build_holders(tables, present)
    build_inserters(tables, present)
    build_plumbing(tables)
    build_heat(tables)
    connect_grids(tables)
    build_frost(tables)
    build_spoiling(tables)
    _list_taps(tables)
    _list_inserters(tables)
    _note_omissions(tables)
    return tables


def _list_taps(tables: Tables) -> None:
    pickers: dict[int, list[int]] = defaultdict(list)
    droppers: dict[int, list[int]] = defaultdict(list)
    for number, tap in enumerate(tables.taps):
        (pickers if number in tables.picker_taps else droppers)[tap.track].append(number)
    for number, track in enumerate(tables.tracks):
        track.first_picker, track.first_dropper, track.end_dropper = tables.link(pickers[number], droppers[number])


def _list_inserters(tables: Tables) -> None:
    feeders, takers = defaultdict(list), defaultdict(list)
    for number, actor in enumerate(tables.actors):
        if actor.kind == INSERTER:
            feeders[tables.inserters[actor.row].target].append(number)
            takers[tables.inserters[actor.row].source].append(number)
    for number, holder in enumerate(tables.holders):
        holder.first_feeder, holder.first_taker, holder.end_taker = tables.link(feeders[number], takers[number])


def _note_omissions(tables: Tables) -> None:
    topology, factory, game = tables.topology, tables.factory, tables.topology.game
    left_out: Counter[str] = Counter()
    for index, entity in enumerate(topology.layout.entities):
        left_out.update(entity.unmodelled)
        if entity.condition and index in topology.circuits and entity.name not in game.pumps:
            left_out[f"the circuit condition of {entity.name}, which always runs"] += 1
        elif entity.name in game.labs or entity.name not in game.entities or _moves_things(tables, index):
            left_out[entity.name] += 1
    tables.notes += [f"Not simulated: {what} ({count})." for what, count in left_out.items()]
    for role, ports, served in (("input", factory.inputs, tables.feeds), ("output", factory.outputs, tables.sinks)):
        tables.notes += [
            f"The {role} of {port.item} at ({port.x}, {port.y}) is on nothing that can carry it."
            for number, port in enumerate(ports)
            if number not in served and not (port.item in game.items and game.items[port.item].stays)
        ]


def _moves_things(tables: Tables, index: int) -> bool:
    """Whether it is one of the entities outside the model that would change the flows in the game."""
    entity = tables.topology.layout.entities[index]
    kind = tables.topology.game.others.get(entity.name)
    words = ("loader", "wagon", "train-stop", "roboport", "linked", "infinity", "valve", "lane-splitter", "fusion")
    return kind is not None and any(word in kind.type for word in words)
