"""From the ports that a user has placed to the pins and the frame of a spec."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.request import PortTile
from layoutkit.spec import Base, FactorySpec, Pin


def with_pins(spec: FactorySpec, port_tiles: Sequence[PortTile]) -> FactorySpec:
    """Raises InputError for a pin that no layout could serve. A site with nothing to mine is only their frame."""
    site, base = spec.site, _base(spec)
    if not (port_tiles or base):
        return spec
    at = {tile: entity for entity in base.layout.entities for tile in entity.tiles()} if base else {}
    pins = tuple(replace(pin, joins=_met(spec.game, pin, at)) for pin in _pins(spec, port_tiles))
    blocked = (*site.blocked, *site.water) if site else ()
    for pin in pins:
        _require_ground(spec, pin, site.area if site else None, blocked)
    for a, b in combinations(pins, 2):
        if a.tile == b.tile or not (a.is_on_base or b.is_on_base):
            _require_apart(spec, a, b)
    if site and not (site.resources or spec.load_watts):
        site = site.model_copy(update={"power": "external"})
    frame = replace(spec.frame, pins=pins, area=site.area if site else None, blocked=blocked, base=base)
    return replace(spec, frame=frame, site=site)


def _base(spec: FactorySpec) -> Base | None:
    if not (spec.site and (spec.site.blueprint or spec.site.existing)):
        return None
    from layoutkit.route.standing import read_standing  # its graph library is slow to import

    standing = read_standing(spec.game, spec.site.blueprint, spec.site.existing)
    return Base(Layout(tuple(standing.entities), tuple(standing.wires)), standing.drawn) if standing.entities else None


def _met(game: Game, pin: Pin, at: Mapping[Tile, Entity]) -> Tile | None:
    """What stands on the pin, or else the belt or pipe that it continues."""
    if pin.tile in at:
        return pin.tile
    if (other := at.get(pin.outside)) is None:
        return None
    if game.items[pin.item].fluid:
        return pin.outside if other.name in game.pipes else None
    flows = other.direction != pin.heading.opposite if pin.leaves else other.direction == pin.heading
    return pin.outside if other.name in game.belts and flows else None


def _pins(spec: FactorySpec, port_tiles: Sequence[PortTile]) -> tuple[Pin, ...]:
    """An item that only passes through has its input first, and then its output."""
    ratios, seen, pins = spec.ratios, Counter[str](), []
    outputs = [item for item in (*spec.item_targets, *ratios.surplus) if not spec.game.items[item].stays]
    for port in port_tiles:
        enters, leaves = port.item in ratios.inputs, port.item in outputs
        pin = Pin(port.item, (port.x, port.y), port.direction, leaves and (not enters or seen[port.item] % 2 == 1))
        if not (enters or leaves):
            remedy = "List it under `inputs` or `targets`, or drop" if port.item in ratios.flows else "Drop"
            raise InputError(
                f"{pin} is of no use: this factory takes {', '.join(ratios.inputs) or 'nothing'}, and gives "
                f"{', '.join(outputs) or 'nothing that leaves'}. {remedy} the pin."
            )
        seen[port.item] += 1
        pins.append(pin)
    return tuple(pins)


def _require_ground(spec: FactorySpec, pin: Pin, area: Rect | None, blocked: Sequence[Rect]) -> None:
    def is_free(tile: Tile) -> bool:
        return (area is None or _within(area, tile)) and not any(_within(rect, tile) for rect in blocked)

    patches = spec.site.resources if spec.site and not pin.joins else ()
    if any(spec.game.resources[patch.name].products[0].item == pin.item for patch in patches):
        raise InputError(f"{pin} is for something that the site mines. Drop the pin, or take that patch off the site.")
    if area and not _within(area, pin.tile):
        raise InputError(f"{pin} lies outside the site's area, {list(area)}. Move it, or widen the `area`.")
    if not is_free(pin.tile):
        raise InputError(f"{pin} lies on an obstacle. Move it, or take that tile out of `blocked` or `water`.")
    if not pin.is_on_base and not any(
        is_free(way.ahead(pin.tile)) for way in pin.ways_in(fluid=spec.game.items[pin.item].fluid)
    ):
        what = "cannot be reached from the site" if pin.leaves else "flows into an obstacle, or off the site"
        raise InputError(f"{pin} {what}. Move it, or change its direction, which is that of the flow.")


def _require_apart(spec: FactorySpec, a: Pin, b: Pin) -> None:
    fluids = [pin for pin in (a, b) if spec.game.items[pin.item].fluid]
    feeds = any(pin.heading.ahead(pin.tile) == other.tile for pin, other in ((a, b), (b, a)) if pin not in fluids)
    touch = len(fluids) == 2 and any(way.ahead(a.tile) == b.tile for way in Direction)
    if a.tile == b.tile or feeds or touch or a.outside == b.tile or b.outside == a.tile:
        raise InputError(
            f"{a} and {str(b)[0].lower()}{str(b)[1:]} would run into each other. Move or turn one of them."
        )


def _within(rect: Rect, tile: Tile) -> bool:
    return rect[0] <= tile[0] <= rect[2] and rect[1] <= tile[1] <= rect[3]
