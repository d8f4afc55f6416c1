"""From the ends that a user names to the tiles and headings on which a net may start and stop."""

from collections import Counter
from collections.abc import Container, Sequence

from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Side
from layoutkit.model.routing import TAP_REACH, End, Join, RoutingProblem
from layoutkit.route.standing import Standing
from layoutkit.route.taps import splitter_places
from layoutkit.route.task import BeltJunction, Goal, Start
from layoutkit.route.terrain import Terrain, WholeCosts
from layoutkit.rules.geometry import FluidOpening

LANE_TURNS = {"right": 1, "left": 3}  # a side-load fills the near lane, which is on the inside of its turn


def joining(belt: Entity, feeders: Sequence[Direction]) -> Join:
    """How the last of a belt's feeders, given by their headings, joins it."""
    if feeders[-1] == belt.direction:
        return "extend"
    return "side-load" if any(way != belt.direction.opposite for way in feeders[:-1]) else "curve"


class Ends:
    """Resolves ends. An InputError says what is wrong with one, in words that follow its name."""

    def __init__(self, problem: RoutingProblem, standing: Standing, terrain: Terrain, costs: WholeCosts) -> None:
        self._problem, self._standing, self._terrain = problem, standing, terrain
        self._costs = costs
        self._joiners = Counter(end.tile for net in problem.nets for end in net.targets if end.port == "belt")

    def starts(self, end: End) -> tuple[Start, ...]:
        if end.port == "tap":
            return self._taps(end)
        tile = self._free(self._tile_of(end, "drop"))
        place, feeders = self._terrain.place(tile), self._standing.feeders.get(tile, [])
        if not feeders:
            # A drop along the line of a tunnel's entrance is not known to work.
            arm = self._entity(end).direction if end.port == "drop" else None
            inline = arm is not None and end.direction is None
            return tuple(Start(place, w, digs=arm is None or (w - arm) % 2 == 1, inline=inline) for w in _ways(end))
        if len(feeders) > 1:
            raise InputError(f"starts on {list(tile)}, which {len(feeders)} belts feed. Start it on another tile")
        if end.port == "drop":
            raise InputError(f"starts on {list(tile)}, which a foreign belt feeds. Start it from that belt instead")
        if end.direction not in (None, feeders[0]):
            raise InputError(f"is fed by a belt that runs {feeders[0].name.lower()}. Leave its direction out")
        return (Start(place, feeders[0], turns=end.direction is None),)

    def _taps(self, end: End) -> tuple[Start, ...]:
        belt, place, starts = self._belt(end), self._terrain.place, []
        for tile, half in splitter_places(self._standing, end.tile, self._joiners, self._is_open):
            heading, shift = self._standing.belts[tile].direction, abs(tile[0] - end.x) + abs(tile[1] - end.y)
            continued = any(self._continues(source, tile) for net in self._problem.nets for source in net.sources)
            if self._terrain.holds(tile) and not (continued or self._terrain.solid[place(tile)]):
                tap = BeltJunction(place(tile), place(half), self._costs.splitter + shift * self._costs.tap_shift, True)
                starts.append(Start(place(heading.ahead(half)), heading, True, tap=tap))
        if not starts:
            raise InputError(
                f"taps {named(belt)}, which has no room for a splitter within {TAP_REACH} tiles. "
                "Tap a straight piece that has two free tiles in a row beside it"
            )
        return tuple(starts)

    def _continues(self, source: End, tile: Tile) -> bool:
        """Whether a net starts with what leaves the belt on a tile."""
        if source.port == "tile":
            return source.tile == self._standing.belts[tile].direction.ahead(tile)
        return source.port == "belt" and source.tile == tile

    def side_loads(self, end: End) -> bool:
        """Whether an end joins a belt from the side, and so fills one lane of it."""
        return end.port == "belt" and "side-load" in self._ways_into(self._belt(end), end.tile).values()

    def goals(self, end: End, lane: Side | None = None) -> tuple[Goal, ...]:
        if end.port == "belt":
            return self._joins(end, lane)
        tile, belts = self._free(self._tile_of(end, "pickup")), self._standing.belts
        feeders = self._standing.feeders.get(tile, [])
        ways = [way for way in _ways(end) if all(feeder == way.opposite for feeder in feeders)]
        if not ways:
            raise InputError(f"stops on {list(tile)}, which a foreign belt feeds. Stop it on another tile")
        harmless = [way for way in ways if way.ahead(tile) not in belts or feeders]
        if not harmless:
            belt = list(ways[0].ahead(tile))
            raise InputError(f'would feed the foreign belt on {belt}. To join it, write {{"belt": {belt}}}')
        inline = end.port == "pickup" and end.direction is None and not feeders
        return tuple(Goal(self._terrain.place(way.ahead(tile)), way, inline=inline) for way in harmless)

    def terminal(self, end: End, fluid: str, all_ends: Sequence[End]) -> tuple[int, ...]:
        """The places for one end of a pipe net. The net may join all that its ends name."""
        meant = {self._standing.at.get(other.tile) for other in all_ends if other.port == "fluid"}
        if end.port not in ("tile", "fluid"):
            raise InputError(f'is a {end.port} port, which takes no pipe. Write [x, y] or {{"fluid": [x, y]}}')
        if end.port == "tile":
            if other := self._stranger(self._free(end.tile), fluid, meant, any_machine=True):
                content = self._standing.fluids[other.entity, other.box]
                remedy = "Move it" if content else f'If that holds {fluid}, write {{"fluid": {list(other.tile)}}}'
                raise InputError(f"would join the {content or 'unknown fluid'} of {named(other.entity)}. {remedy}")
            return (self._terrain.place(end.tile),)
        entity = self._entity(end)
        own = self._standing.openings_near(end.tile)
        suited = [o for o in own if self._standing.fluids[entity, o.box] in (None, fluid)]
        chosen = [o for o in suited if o.tile == end.tile and not entity.recipe] or suited
        if not chosen:
            raise InputError(f"names {named(entity)}, which has no connection for {fluid}. Check its recipe or fluid")
        tiles = [o.outside for o in chosen if self._is_open(o.outside) and not self._stranger(o.outside, fluid, meant)]
        if not tiles:
            raise InputError(f"names {named(entity)}, where no pipe for {fluid} can stand. Free a connection")
        return tuple(self._terrain.places(tiles))

    def heat_terminal(self, end: End) -> tuple[int, ...]:
        if end.port == "tile":
            return (self._terrain.place(self._free(end.tile)),)
        if end.port != "heat":
            raise InputError(f'is a {end.port} port, which takes no heat. Write [x, y] or {{"heat": [x, y]}}')
        entity = self._entity(end)
        own = [tile for tile, onto in self._standing.heat_openings.items() if entity in onto]
        if not own:
            raise InputError(f"names {named(entity)}, which has no connection for heat. Give a tile beside it instead")
        if not (tiles := list(filter(self._is_open, own))):
            raise InputError(f"names {named(entity)}, where no heat pipe can stand. Free a connection")
        return tuple(self._terrain.places(tiles))

    def _stranger(
        self, tile: Tile, fluid: str, meant: Container[Entity | None], any_machine: bool = False
    ) -> FluidOpening | None:
        """An opening that a pipe on a tile would join, and that holds another fluid or might."""
        for opening in self._standing.openings.get(tile, ()):
            content = self._standing.fluids[opening.entity, opening.box]
            trusted = opening.entity in meant or (any_machine and opening.entity.name not in self._standing.game.pipes)
            if content != fluid and (content or not trusted):
                return opening
        return None

    def _joins(self, end: End, lane: Side | None) -> tuple[Goal, ...]:
        belt = self._belt(end)
        ways = self._ways_into(belt, end.tile)
        wanted = [way for way, join in ways.items() if end.join in (None, join) and end.direction in (None, way)]
        if not wanted:
            offer = " or ".join(sorted(set(ways.values())))
            remedy = f"It allows only: {offer}" if offer else "Choose a straight piece of it, or its first"
            raise InputError(f"cannot join {named(belt)} in that way without changing what it carries. {remedy}")
        if lane and self.side_loads(end):
            wanted = [way for way in wanted if way.turned(LANE_TURNS[lane]) == belt.direction]
            if not wanted:
                raise InputError(
                    f"cannot side-load the {lane} lane of {named(belt)}, as that side is fed. Choose another"
                )
        last = {way: way.opposite.ahead(end.tile) for way in wanted}
        free = [way for way, tile in last.items() if self._is_open(tile) and tile not in self._standing.feeders]
        if not free:
            raise InputError(f"cannot reach {named(belt)}: the tiles that would feed it are taken. Choose another")
        return tuple(Goal(self._terrain.place(end.tile), way, guarded=False) for way in free)

    def _ways_into(self, belt: Entity, tile: Tile) -> dict[Direction, Join]:
        """The headings on which a belt can be fed, so that all that feeds it now goes on as before."""
        along, sides = belt.direction, (belt.direction.turned(1), belt.direction.turned(-1))
        feeders = [way for way in self._standing.feeders.get(tile, ()) if way != along.opposite]
        is_plain = self._standing.game.belts[belt.name].type == "transport-belt"
        if is_plain and (along in feeders or (not feeders and self._joiners[tile] == 2)):
            return {way: "side-load" for way in sides if way not in feeders}
        if along in feeders or belt.tunnel == "output" or (is_plain and len(feeders) == 1):
            return {}
        return {way: joining(belt, [way]) for way in ((along, *sides) if is_plain and not feeders else (along,))}

    def _tile_of(self, end: End, hand: str) -> Tile:
        """The tile of a belt's end piece. `hand` is the port of an inserter that suits this end."""
        if end.port == "tile":
            return end.tile
        if end.port == "belt":
            belt = self._belt(end)
            if self._standing.is_tunnel(belt) and belt.tunnel != "output":
                raise InputError(f"names {named(belt)}, which is an entrance. Name the exit")
            return belt.direction.ahead(end.tile)
        if end.port != hand:
            raise InputError(f'cannot be a {end.port} port. Write [x, y], {{"belt": [x, y]}} or {{"{hand}": [x, y]}}')
        entity = self._entity(end)
        tile = self._standing.drop(entity) if hand == "drop" else self._standing.pickup(entity)
        if tile is None:
            raise InputError(f"names {named(entity)}, which has no {hand}. Give the tile of an inserter")
        return tile

    def _entity(self, end: End) -> Entity:
        if end.tile not in self._standing.at:
            raise InputError(f'is a {end.port} port, but nothing stands there. Add it to "blueprint" or "existing"')
        return self._standing.at[end.tile]

    def _belt(self, end: End) -> Entity:
        if end.tile not in self._standing.belts:
            raise InputError(f"names {named(self._entity(end))}, which is not a belt. Give the tile of a belt")
        return self._standing.belts[end.tile]

    def _free(self, tile: Tile) -> Tile:
        if obstacle := self._obstacle(tile):
            raise InputError(obstacle)
        return tile

    def _is_open(self, tile: Tile) -> bool:
        return not self._obstacle(tile) and tile not in self._standing.working

    def _obstacle(self, tile: Tile) -> str | None:
        terrain = self._terrain
        if not terrain.holds(tile):
            left, top, right, bottom = terrain.bounds
            return f"is outside the map. Keep x from {left} to {right} and y from {top} to {bottom}"
        if terrain.solid[terrain.place(tile)]:
            return "is on a wall or in an area to avoid. Move it to a free tile"
        if tile in self._standing.at:
            return f"needs the tile of {named(self._standing.at[tile])}. Move it, or name that as a port"
        if terrain.clearable[terrain.place(tile)] and not self._problem.clear:
            return 'is on a tree or rock. Move it, or set "clear" to true'
        return None


def _ways(end: End) -> list[Direction]:
    return list(Direction) if end.direction is None else [end.direction]


def named(entity: Entity) -> str:
    return f"the {entity.name} on [{entity.x}, {entity.y}]"
