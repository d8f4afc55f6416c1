"""The long belts and pipes, laid by the router."""

from collections.abc import Sequence

import numpy as np

from layoutkit.model import routing
from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Rect
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.masks import mask_of, window
from layoutkit.route.nets import route_nets
from layoutkit.route.result import RoutingResult
from layoutkit.rules.pipelines import Pipeline, Pipes, pumps_for, without
from layoutkit.site.base import tunnelled_tiles
from layoutkit.site.equipment import SiteEquipment
from layoutkit.site.ground import BORDER, Ground, NoRoomError
from layoutkit.site.pipework import buried, straightened, under_tunnels
from layoutkit.site.transport import BaseEnd, BeltLine, LinkEnd

_TAP_SHIFT = 30  # a tap was tried where it is, so it moves only if it must


class NoWayError(NoRoomError):
    """Everything had room, but the lines between could not be laid."""

    def __init__(self, message: str, items: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.items = items


def lay_links(
    ground: Ground,
    equipment: SiteEquipment,
    standing: Sequence[Entity],
    lines: Sequence[BeltLine],
    pipelines: Sequence[Pipeline],
) -> tuple[list[Entity], dict[LinkEnd, Entity]]:
    """Belts for the gaps in each line and pipes for each pipeline, and the piece at each end that meets the base."""
    gaps = [(line, start, stop) for line in lines for start, stop in line.gaps()]
    belt_nets = [_belt_net(*gap) for gap in gaps]
    nets = (*belt_nets, *map(_pipe_net, pipelines))
    if not nets:
        return [], {}
    met = [Entity("end", *end.tile) for _, *ends in gaps for end in ends]
    left, top, _, _ = bounds = _routing_window(ground, [*standing, *met])
    standing = [*standing, *(e for e in ground.standing.entities if e.name in equipment.game.entities)]
    rows = np.where((~ground.free & ~ground.taken)[window(bounds)], routing.WALL, routing.FREE).T.tolist()
    problem = routing.RoutingProblem.model_validate(
        {
            "nets": nets,
            "grid": tuple("".join(row) for row in rows),
            "origin": (left, top),
            "game": equipment.game.name,
            "belt": equipment.catalogue.belts[0].name,
            "existing": tuple(standing),
            "max_tunnel": equipment.catalogue.max_tunnel,
            "costs": {"tap_shift": _TAP_SHIFT},
            "method": "astar",
            "time_limit": None,
            "seed": equipment.spec.search.seed,
        }
    )
    result = _solved(problem, equipment.catalogue.belts[-1].name)
    belts = [entity for route in result.routes[: len(belt_nets)] for entity in route.entities]
    ground.take(belts)
    routed = [{(pipe.x, pipe.y): pipe for pipe in route.entities} for route in result.routes[len(belt_nets) :]]
    pipes = _finished(ground, equipment, standing, pipelines, routed)
    ground.take(pipes)
    pieces: dict[LinkEnd, Entity] = {}
    for (_, start, stop), route in zip(gaps, result.routes, strict=False):
        if isinstance(start, BaseEnd):
            pieces[start] = next(e for e in route.entities if not ground.standing.at.keys().isdisjoint(e.tiles()))
        if isinstance(stop, BaseEnd):
            pieces[stop] = route.entities[-1]
    return belts + pipes, pieces


def _finished(
    ground: Ground,
    equipment: SiteEquipment,
    standing: Sequence[Entity],
    pipelines: Sequence[Pipeline],
    routed: list[Pipes],
) -> list[Entity]:
    """Pipes are straightened and given pumps. With no stock to keep within, they then go underground."""
    wet = {tile for entity in standing if equipment.game.entities[entity.name].fluid_boxes for tile in entity.tiles()}
    finished: list[Entity] = []
    for place, line in enumerate(pipelines):
        ends = {*line.sources, *line.sinks}
        others = {tile for pipes in routed if pipes is not routed[place] for tile in pipes}
        free = ground.free & ~mask_of([*others, *routed[place]], ground.shape)
        routed[place] = straightened(equipment.catalogue, routed[place], ends, free, wet | others)
        pumps = pumps_for(equipment.catalogue, line, routed[place], equipment.game.pipeline_extent - 1)
        if pumps is None:
            raise NoRoomError(
                f"The {line.fluid} pipeline is too long to flow, and has no straight part where a pump would help."
            )
        pipes = without(routed[place], pumps)
        if equipment.catalogue.inventory is None:
            pipes = buried(
                equipment.catalogue,
                pipes,
                ends,
                {tile for each in routed for tile in under_tunnels(equipment.catalogue, each)}
                | tunnelled_tiles(ground.standing),
            )
        finished += [*pipes.values(), *pumps]
    return finished


def _solved(problem: routing.RoutingProblem, best_belt: str) -> RoutingResult:
    """A belt that is stuck gets the best tier allowed, whose tunnels are longer."""
    while True:
        try:
            result = route_nets(problem, pumps=False)
        except InputError as error:
            raise NoRoomError(
                f"A line cannot end where it should. Widen the `area`, or move its pin. ({error})"
            ) from error
        if result.solved:
            return result
        stuck = [net for net, name in zip(problem.nets, problem.net_names, strict=True) if name in result.clashing]
        slow = [net for net in stuck if net.belt not in (None, best_belt)]
        if not slow or problem.max_tunnel == 0:
            items = " and ".join(dict.fromkeys(net.item for net in stuck)) or "its lines"
            raise NoWayError(
                f"No way was found across the site for {items}. "
                "Widen the `area`, clear a way through the water or blocked ground, or allow longer tunnels.",
                [net.item for net in stuck],
            )
        nets = tuple(net.model_copy(update={"belt": best_belt}) if net in slow else net for net in problem.nets)
        problem = problem.model_copy(update={"nets": nets})


def _belt_net(line: BeltLine, start: LinkEnd, stop: LinkEnd) -> routing.Net:
    (from_x, from_y), (to_x, to_y) = start.heading.ahead(start.tile, -1), stop.heading.ahead(stop.tile)
    ends: dict[str, object] = {
        "from": routing.End(x=from_x, y=from_y, port="belt"),
        "to": routing.End(x=to_x, y=to_y, port="belt", join="extend"),
    }
    if isinstance(start, BaseEnd):
        ends["from"] = {"tap": start.tile}
    if isinstance(stop, BaseEnd):
        ends |= {"to": {"belt": stop.tile}, "lane": stop.lane, "rate": stop.per_minute or None}
    return routing.Net.model_validate({"item": line.item, "belt": line.belt.name, **ends})


def _pipe_net(pipeline: Pipeline) -> routing.Net:
    return routing.Net.model_validate({"item": pipeline.fluid, "tiles": [*pipeline.sinks, *pipeline.sources]})


def _routing_window(ground: Ground, standing: Sequence[Entity]) -> Rect:
    """The whole map, or as much of it round the factory as the router takes."""
    left, top, right, bottom = Layout(tuple(standing)).bounds
    width, height = ground.shape
    for margin in (max(ground.shape), 200, 50, BORDER):
        rect = (
            max(0, left - margin),
            max(0, top - margin),
            min(width - 1, right + margin),
            min(height - 1, bottom + margin),
        )
        if (rect[2] - rect[0] + 1) * (rect[3] - rect[1] + 1) <= routing.MAX_TILES:
            return rect
    raise NoRoomError(
        f"The mines are spread over {right - left + 1:,} x {bottom - top + 1:,} tiles, and belts are routed over "
        f"{routing.MAX_TILES:,} tiles at most. Choose patches that lie nearer each other, or list the far ones' "
        "items under `inputs` and leave them off the site."
    )
