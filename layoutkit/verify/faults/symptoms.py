"""Troubles that no single repair cures, put into words: one fault for each group that shares a cause."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.junctions import junction
from layoutkit.verify.faults.troubles import FUEL, ORE, Trouble
from layoutkit.verify.faults.words import described, finding, listed, others
from layoutkit.verify.flow.spread import Spread, reached


def symptom_faults(spread: Spread, troubles: Sequence[Trouble]) -> list[Finding]:
    teller = _Teller(spread)
    groups: dict[object, list[Trouble]] = {}
    for trouble in _causes(spread, troubles):
        at_machine = trouble.kind in ("starved", "stuck", "two-ores")
        where = described(teller.entity(trouble.tile)) if at_machine else trouble.node
        groups.setdefault((trouble.kind, trouble.items, where if trouble.kind != "plugged" else None), []).append(
            trouble
        )
    faults = [teller.tell(group[0], len(group)) for group in groups.values()]
    return list({(fault.kind, fault.x, fault.y): fault for fault in reversed(faults)}.values())[::-1]


def _causes(spread: Spread, troubles: Sequence[Trouble]) -> Iterator[Trouble]:
    """Leaves out the troubles that others explain."""
    network = spread.network
    starved = {t.items[0] for t in troubles if t.kind in ("starved", "undelivered")}
    empty = {t.node for t in troubles if t.items == (ORE,)}
    unsmelted = {i for w in network.workers.values() if w.intake in empty for job in w.duties.jobs for i in job.gives}
    stuck = {t.items[0] for t in troubles if t.kind == "stuck"}
    if any(stuck & network.accepts[node] for node in empty):
        starved |= {item for node in empty for item in network.accepts[node]}
    mixed = {t.node for t in troubles if t.kind == "mixed-fluids"}
    pumped = reached(network, [network.arcs[n].head for node in mixed for n in network.leaving[node]])
    spoilt = {item for t in troubles if t.kind == "mixed-fluids" for item in t.items}
    unpiped = {t.items[0] for t in troubles if t.kind == "stuck" and not network.leaving[t.node]}
    for trouble in troubles:
        item = trouble.items[0] if trouble.items else ""
        match trouble.kind:
            case "starved" | "undelivered" if item in unsmelted | unpiped | spoilt:
                continue
            case "stuck" if item in starved and item not in unpiped:
                continue
            case "mixed-fluids" if trouble.node in pumped and not mixed <= pumped:
                continue
        yield trouble


@dataclass(frozen=True, slots=True)
class _Teller:
    spread: Spread

    def entity(self, tile: Tile) -> Entity:
        topology = self.spread.network.topology
        return topology.layout.entities[topology.at[tile]]

    def tell(self, trouble: Trouble, count: int) -> Finding:
        entity, items = self.entity(trouble.tile), listed(trouble.items)
        match trouble.kind:
            case "starved":
                return self.starved(trouble, others(count))
            case "stuck":
                return self.stuck(trouble, others(count))
            case "plugged":
                return self.plugged(trouble)
            case "two-ores":
                message = (
                    f"This {entity.name} is offered {items}, and smelts whichever comes first. Let only one pass it."
                )
                return finding("wrong-item", entity, message + others(count))
            case "mixed-fluids":
                message = f"Pipes for {items} meet here, so neither flows. Part them, or use pipes-to-ground."
                return finding("mixed-fluids", junction(self.spread, trouble.node), message)
            case "long-pipeline":
                extent = self.spread.network.topology.game.pipeline_extent
                message = f"This pipeline spans more than {extent} tiles, so nothing flows in it. Split it with a pump."
                return finding("long-pipeline", trouble.tile, message)
            case "undelivered" if lone := self.lone_end(trouble, entity):
                return lone
            case "undelivered":
                message = f"No {items} reaches this output. Join it to the machines that make {items}."
                return finding("undelivered", trouble.tile, message)
            case "stray":
                message = f"This output also gets {items}. Keep that off its line, or filter it out."
                return finding("wrong-item", trouble.tile, message)

    def starved(self, trouble: Trouble, more: str) -> Finding:
        (item,), entity = trouble.items, self.entity(trouble.tile)
        if missed := self.missed_port(trouble, "input"):
            return finding("missed-port", entity, missed + more)
        if lone := self.lone_end(trouble, entity):
            return lone
        network = self.spread.network
        if item in network.topology.game.items and network.topology.game.items[item].fluid:
            remedy = "Nothing supplies the pipe at its port: join that pipe to a source."
        elif any(network.arcs[number].mover is not None for number in network.entering[trouble.node]):
            remedy = "None comes within reach of its inserters: bring it there, or add an inserter that reaches it."
        else:
            remedy = "No inserter feeds it: add one."
        wanted = f"any {item}" if item == FUEL else item
        return finding("missing-ingredient", entity, f"This {described(entity)} never gets {wanted}. {remedy}{more}")

    def lone_end(self, trouble: Trouble, victim: Entity) -> Finding | None:
        """An empty tunnel end without a partner, on the way by which the missing item should have come."""
        network, topology = self.spread.network, self.spread.network.topology
        upstream = {node for node in reached(network, [trouble.node], backwards=True) if not self.spread.present[node]}
        for node in sorted(upstream):
            for entity in self.lone_ends_on(node):
                kind = topology.game.belts.get(entity.name) or topology.game.pipes[entity.name]
                return finding(
                    "unpaired-tunnel" if network.is_lane(node) else "unpaired-pipe",
                    entity,
                    f"This {entity.name} has no other end, so no {trouble.items[0]} reaches the {described(victim)}. "
                    f"The two ends must be of one kind, in line, and at most {kind.max_distance} tiles apart.",
                )
        return None

    def lone_ends_on(self, node: int) -> list[Entity]:
        network, topology = self.spread.network, self.spread.network.topology
        if network.is_lane(node):
            piece = topology.belts.pieces[network.tiles[node]]
            # One that is fed from the side filters a lane.
            return (
                [self.entity(piece.tile)] if piece.kind == "exit" and piece.tile not in topology.belts.feeders else []
            )
        number = node - network.segment_node(0)
        segments = topology.fluids.segments[number : number + 1]  # none for a chest or a machine
        pipes = (topology.layout.entities[i] for s in segments for i in s.entities if i not in topology.fluids.partners)
        return [
            pipe for pipe in pipes if pipe.name in topology.game.pipes and topology.game.pipes[pipe.name].max_distance
        ]

    def stuck(self, trouble: Trouble, more: str) -> Finding:
        (item,), entity = trouble.items, self.entity(trouble.tile)
        if missed := self.missed_port(trouble, "output"):
            return finding("missed-port", entity, missed + more)
        leaves = any(self.spread.carried(number) for number in self.spread.network.leaving[trouble.node])
        if len(self.spread.present[trouble.node]) > 1:
            cause = (
                f"Nothing uses up the {item} from this {described(entity)}, and one stuck product stops it altogether."
            )
            return finding("stuck-by-product", entity, f"{cause} Give the {item} a consumer or a way out.{more}")
        remedy = (
            "Lead it on to a consumer or an output."
            if leaves
            else "Give it an inserter, a belt or a chest to unload into."
        )
        return finding("stuck-product", entity, f"The {item} from this {entity.name} has nowhere to go. {remedy}{more}")

    def missed_port(self, trouble: Trouble, flow: str) -> str | None:
        topology = self.spread.network.topology
        (fluid,) = trouble.items
        if fluid not in topology.game.items or not topology.game.items[fluid].fluid:
            return None
        ports = topology.fluids.ports.get(topology.at[trouble.tile], [])
        fitting = [port for port in ports if port.flow == flow and port.fluid in (fluid, None)]
        if any(port.segment is not None for port in fitting):
            return None
        subject = f"This {described(self.entity(trouble.tile))}"
        if not fitting:
            return f"{subject} has no port for {fluid}. Use a machine that takes fluids."
        return f"{subject} has no pipe on its {fluid} {flow}. Put one at {fitting[0].outside}, or turn the machine."

    def plugged(self, trouble: Trouble) -> Finding:
        """The fault lies where the two items first share the lane."""
        network, (plug, held) = self.spread.network, trouble.items
        pending, seen = deque([trouble.node]), {trouble.node}
        joins: dict[str, Tile] = {}
        while pending:
            for number in network.entering[pending.popleft()]:
                arc, carried = network.arcs[number], self.spread.carried(number) & {plug, held}
                if len(carried) == 2 and network.is_lane(arc.tail) and arc.tail not in seen:
                    seen.add(arc.tail)
                    pending.append(arc.tail)
                elif carried and arc.tail not in seen:
                    is_side = (
                        arc.mover is None and getattr(network.topology.belts.links.get(arc.tile), "kind", "") == "side"
                    )
                    joins.setdefault("side" if is_side else min(carried) if len(carried) == 1 else plug, arc.tile)
        harm = f"so {plug} and {held} share a lane. The {plug} piles up at its end and stops the {held}."
        if "side" in joins:
            message = f"This belt side-loads another, {harm} End it a tile sooner, turn it away or tunnel under."
            return finding("side-load", joins["side"], message)
        message = f"Two items come together here, {harm} Give each item a lane of its own."
        return finding("mixed-lane", joins.get(plug, trouble.tile), message)
