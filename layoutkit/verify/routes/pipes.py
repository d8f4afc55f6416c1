"""Follows the pipe nets, through their pumps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import networkx as nx

from layoutkit.game.names import match_name
from layoutkit.model.geometry import Tile
from layoutkit.model.quantity import figure
from layoutkit.model.routing import End, Net
from layoutkit.model.verdict import Finding
from layoutkit.verify.routes.scene import RouteScene, fault
from layoutkit.verify.topology.grid import ahead
from layoutkit.verify.topology.read import Topology

_Member = tuple[int, int | None]  # a pipe or tank, or one fluid box of something else
_Pipeline = frozenset[int]  # segments that new pumps join


def _members(topology: Topology, segment: int) -> set[_Member]:
    found, entities = topology.fluids.segments[segment], topology.layout.entities
    pipes = {(index, None) for index in found.entities if entities[index].name in topology.game.pipes}
    return {*pipes, *((port.entity, port.box) for port in found.ports)}


class PipeJudge:
    def __init__(self, scene: RouteScene) -> None:
        self._scene, self._fluids = scene, scene.after.fluids
        self._pumping = nx.empty_graph(len(self._fluids.segments), nx.DiGraph)
        for index, entity in enumerate(scene.new.entities, scene.first_new):
            sides = {port.flow: port.segment for port in self._fluids.ports.get(index, ())}
            if entity.name in scene.game.pumps and None not in (sides.get("input"), sides.get("output")):
                self._pumping.add_edge(sides["input"], sides["output"], pump=entity)
        self._pipelines = {s: frozenset(own) for own in nx.weakly_connected_components(self._pumping) for s in own}

    def faults(self) -> Iterator[Finding]:
        problem = self._scene.problem
        sharing: dict[_Pipeline, list[int]] = defaultdict(list)
        for number, (net, name) in enumerate(zip(problem.nets, problem.net_names, strict=True)):
            if not net.is_fluid:
                continue
            ends = [self._segments_at(end, net) for end in net.tiles]
            if shared := set.intersection(*({self._pipelines[segment] for segment in end} for end in ends)):
                pipeline = max(shared, key=lambda pipeline: len(self._new_pieces(pipeline)))
                sharing[pipeline].append(number)
                for trouble in self._flow_troubles(net, pipeline, [end & pipeline for end in ends]):
                    yield fault("pipe", net.tiles[0].tile, f"Net {name} {trouble}.")
            else:
                yield fault("pipe", net.tiles[0].tile, f"Net {name} does not join all its ends with plain pipes.")
        for pipeline, numbers in sharing.items():
            yield from self._mixing(pipeline, numbers)

    def _flow_troubles(self, net: Net, pipeline: _Pipeline, ends: Sequence[set[int]]) -> Iterator[str]:
        """It flows from the ends that something fills, or else from the first that nothing draws on."""
        scene, segments = self._scene, self._fluids.segments
        longest = max(segments[segment].extent for segment in pipeline)
        if scene.problem.pumps and longest > scene.game.pipeline_extent:
            yield f"spans {longest} tiles without a pump, and carries nothing"
        pumps = [pump for _, _, pump in self._pumping.subgraph(pipeline).edges.data("pump")]
        if not pumps:
            return
        flows = [{p.flow for s in end for p in segments[s].ports if p.entity < scene.first_new} for end in ends]
        sources = [n for n, own in enumerate(flows) if "output" in own]
        if len(sources) in (0, len(ends)):
            sources = [min(range(len(ends)), key=lambda n: "input" in flows[n])]
        reached = [ends[n].union(*(nx.descendants(self._pumping, s) for s in ends[n])) for n in sources]
        sinks = [end for n, end in enumerate(ends) if n not in sources]
        if any(own.isdisjoint(sink) for own in reached for sink in sinks):
            yield "has a pump that faces the wrong way"
        most = min(scene.game.pumps[pump.name].per_tick for pump in pumps) * 3600
        if net.rate and net.rate > most * (1 + 1e-9):
            yield f"has a pump that moves only {figure(most)} a minute"

    def _segments_at(self, end: End, net: Net) -> set[int]:
        scene, fluids = self._scene, self._fluids
        index = scene.after.at.get(end.tile, -1)
        if end.port == "tile":
            scene.claims.ends.add(end.tile)
            if index < scene.first_new or scene.type_of(scene.on(end.tile)) != "pipe":
                return set()
        if index in fluids.segment_of:
            return {fluids.segment_of[index]}
        ports = fluids.ports.get(index, ())
        return {port.segment for port in ports if port.segment is not None and port.fluid in (None, self._fluid(net))}

    def _mixing(self, pipeline: _Pipeline, numbers: Sequence[int]) -> Iterator[Finding]:
        scene, found = self._scene, [self._fluids.segments[segment] for segment in pipeline]
        nets, entities = [scene.problem.nets[number] for number in numbers], scene.after.layout.entities
        fluids = {self._fluid(net) for net in nets} | {
            port.fluid for each in found for port in each.ports if port.fluid
        }
        standing = [entities[index] for each in found for index in each.entities if index < scene.first_new]
        fluids |= {entity.carries[0] for entity in standing if entity.carries}
        if len(fluids) > 1:
            yield fault(
                "mixed-fluids", nets[0].tiles[0].tile, f"One pipeline would hold {' and '.join(sorted(fluids))}."
            )
        invited = {member for net in nets for end in net.tiles for member in self._invited(end)}
        members = {member for segment in pipeline for member in _members(scene.after, segment)}
        for index in sorted({index for index, _ in members - invited if index < scene.first_new}):
            yield fault("foreign-pipe", (entities[index].x, entities[index].y), "A new pipe joins this, unasked.")
        scene.claims.owned |= dict.fromkeys(numbers, self._new_pieces(pipeline))

    def _invited(self, end: End) -> set[_Member]:
        """What an end may join: the entity that it names or those beside its tile, and all that is piped to them."""
        before, members = self._scene.before, set[_Member]()
        tiles = [end.tile] if end.port == "fluid" else [ahead(end.tile, side) for side in range(4)]
        for index in (before.at[tile] for tile in tiles if tile in before.at):
            ports = before.fluids.ports.get(index, ())
            members |= {(index, port.box) for port in ports}
            for segment in (before.fluids.segment_of.get(index), *(port.segment for port in ports)):
                members |= set() if segment is None else _members(before, segment)
        return members

    def _new_pieces(self, pipeline: _Pipeline) -> list[Tile]:
        scene = self._scene
        indices = (index for segment in pipeline for index in self._fluids.segments[segment].entities)
        pieces = [scene.after.layout.entities[index] for index in indices if index >= scene.first_new]
        pieces += [pump for _, _, pump in self._pumping.subgraph(pipeline).edges.data("pump")]
        return [(piece.x, piece.y) for piece in pieces]

    def _fluid(self, net: Net) -> str:
        return match_name(net.item, self._scene.game.items) or net.item
