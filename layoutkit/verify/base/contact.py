"""Where new entities touch standing ones other than at their ports. No run shows this of a line that is idle."""

from collections.abc import Iterator, Sequence

from layoutkit.game.pack import Game
from layoutkit.model.factory import Port
from layoutkit.model.layout import Entity, Layout
from layoutkit.verify.topology.read import Topology, read_topology


def stray_contacts(before: Layout, whole: Layout, first_new: int, ports: Sequence[Port], game: Game) -> Iterator[str]:
    """The entities of `whole` are the standing ones that remain, and from `first_new` on the new ones."""
    old, now = read_topology(before, game), read_topology(whole, game)
    joined = [port for port in ports if port.joins]
    for entity, what in (
        *_belts(old, now, first_new, joined),
        *_hands(now, first_new),
        *_pipes(now, first_new, joined),
    ):
        yield f"the {entity.name} on [{entity.x}, {entity.y}] {what}"


def _belts(old: Topology, now: Topology, first_new: int, joined: Sequence[Port]) -> Iterator[tuple[Entity, str]]:
    entities, own = now.layout.entities, {(port.x, port.y) for port in joined}
    meant = own | {port.joins for port in joined}
    wired = {old.layout.entities[index] for index in old.circuits}
    for tile in sorted(old.at.keys() & {tile for entity in entities[first_new:] for tile in entity.tiles()}):
        was, new = old.belts.pieces.get(tile), now.belts.pieces.get(tile)
        replaces = was and new and (was.kind, new.kind, new.direction) == ("belt", "splitter", was.direction)
        if not (was and new and replaces and tile in own and new.speed >= was.speed and was.inner is None):
            yield old.layout.entities[old.at[tile]], "is built over"
        elif old.layout.entities[was.entity] in wired:
            yield old.layout.entities[was.entity], "would lose its wire"
    for tile, link in now.belts.links.items():
        crosses = (now.at[tile] < first_new) != (now.at[link.target] < first_new)
        if crosses and own.isdisjoint((tile, link.target)):
            yield entities[now.at[tile]], "feeds a belt that it must not"
    for tile, link in old.belts.links.items():
        after = now.belts.links.get(tile)
        if after is None or after.target != link.target or (after != link and link.target not in meant):
            yield entities[now.at[tile]], "no longer leads where it did"


def _hands(now: Topology, first_new: int) -> Iterator[tuple[Entity, str]]:
    reached = [(index, end) for index, ends in now.inserters.items() for end in ends] + list(now.drill_outputs.items())
    for index, end in reached:
        if end.entity is not None and (index < first_new) != (end.entity < first_new):
            other = now.layout.entities[end.entity]
            if other.name not in now.game.poles:
                yield now.layout.entities[index], f"reaches a {other.name} that it must not"


def _pipes(now: Topology, first_new: int, joined: Sequence[Port]) -> Iterator[tuple[Entity, str]]:
    meant = {now.fluids.segment_of.get(now.at[port.x, port.y]) for port in joined}
    for number, segment in enumerate(now.fluids.segments):
        members = {*segment.entities, *(port.entity for port in segment.ports)}
        fluids = {port.fluid for port in segment.ports} - {None}
        if members and min(members) < first_new <= max(members) and (number not in meant or len(fluids) > 1):
            yield now.layout.entities[max(members)], "joins a standing pipeline that it must not"
    for end, other in now.fluids.partners.items():
        if end < first_new <= other:
            yield now.layout.entities[other], "pairs with a standing one"
