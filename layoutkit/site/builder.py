"""One arrangement of a whole factory on a site, built up in the order in which its parts claim ground."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from layoutkit.game.prototypes import Resource
from layoutkit.model.factory import Charge, Draft, Port
from layoutkit.model.geometry import Rect, Tile
from layoutkit.model.layout import Entity, Layout, merged
from layoutkit.model.masks import Field, window
from layoutkit.rules.geometry import part
from layoutkit.rules.pipelines import Pipeline
from layoutkit.rules.poles import NoPoleError, connect, cover, joining_poles, wired
from layoutkit.site.depots import depot
from layoutkit.site.equipment import LANE_LOAD, SiteEquipment
from layoutkit.site.ground import NoRoomError, crossable
from layoutkit.site.links import lay_links
from layoutkit.site.mines import Mine, dig
from layoutkit.site.requirements import SiteRequirements
from layoutkit.site.siting import site_building
from layoutkit.site.starter import starter_fuel, with_safe_fuel_inserters
from layoutkit.site.survey import Survey
from layoutkit.site.transport import BaseEnd, BeltLine, Need, StraightBelt, nearest_first, port_ends, with_priority
from layoutkit.site.wells import tap_shore, tap_wells
from layoutkit.spec import Pin

_PIN_APPROACH = 4  # tiles that are kept free before a pin


class SiteBuilder:
    """`margin` tiles are left round each building, and each mine yields `spare` times its need."""

    def __init__(
        self, survey: Survey, equipment: SiteEquipment, required: SiteRequirements, margin: int, spare: float
    ) -> None:
        self._survey, self._required, self._margin, self._spare = survey, required, margin, spare
        self._equipment, self._game, self._ground = equipment, equipment.game, survey.ground.cleared()
        self._cores: list[Layout] = []  # these bring their own poles
        self._entities: list[Entity] = []
        self._needs: list[Need] = []
        self._lines: list[BeltLine] = []
        self._pipelines: list[Pipeline] = []
        self._mines: list[Mine] = []
        self._fluid_outlets: dict[str, dict[Tile, Rect]] = {}
        self._inputs: list[Port] = []
        self._outputs: list[Port] = []
        self._starter: list[Charge] = []
        self._pins = list(equipment.spec.frame.pins)  # those that no port has taken yet
        self._on_base: list[tuple[Pin, BaseEnd, Sequence[Port]]] = []  # the router decides where these ports stand

    def build(self, power_plants: Sequence[Draft]) -> Draft:
        """The factory in map coordinates. Raises NoRoomError."""
        for pin in self._pins:
            self._clear_for(pin)
        self._open_mines(self._place_buildings(power_plants))
        equipment, ground = self._equipment, self._ground
        self._entities = with_safe_fuel_inserters(equipment, self._entities, self._lines)
        self._entities += self._poles_for(self._entities)
        standing = [*(entity for core in self._cores for entity in core.entities), *self._entities]
        links, pieces = lay_links(ground, equipment, standing, self._lines, self._pipelines)
        for pin, end, ports in self._on_base:
            links[links.index(pieces[end])] = self._meet_base(pin, pieces[end], ports)
        self._entities += [*links, *self._poles_for(links)]
        layout = self._connected(merged([*self._cores, Layout(tuple(self._entities))]))
        starter = (*self._starter, *starter_fuel(equipment, layout.entities, self._mines, self._lines))
        return Draft(layout, tuple(self._inputs), tuple(self._outputs), starter).shifted(*ground.origin)

    def _clear_for(self, pin: Pin) -> None:
        fluid, ground = self._game.items[pin.item].fluid, self._ground
        tile, outside = (ground.in_arrays(each) for each in (pin.tile, pin.outside))
        if pin.is_on_base:
            ground.reserved[window((*tile, *tile), _PIN_APPROACH - 1)] = True
            return
        ground.barred[outside] = True
        ground.reserve(tile, pin.ways_in(fluid=fluid)[0], _PIN_APPROACH)

    def _pin_for(self, port: Port, *, leaves: bool) -> Pin | None:
        pin = next((pin for pin in self._pins if (pin.item, pin.leaves) == (port.item, leaves)), None)
        if pin:
            self._pins.remove(pin)
        return pin

    def _join_to_pin(self, building: Draft, ports: Sequence[Port], pin: Pin) -> None:
        """The ports, which share a tile of the building, move to the pin."""
        tile, end = self._ground.in_arrays(pin.tile), port_ends(building, self._game)[ports[0]]
        rate = sum(port.per_minute or 0 for port in ports)
        belt = self._equipment.belt_for(rate, 1)
        if pin.is_on_base:
            met = BaseEnd(tile, pin.heading, rate, pin.lane)
            self._on_base.append((pin, met, ports))
            self._add_line(BeltLine(pin.item, belt, (), *((end, met) if pin.leaves else (met, end))))
            return
        self._add_ports(pin, ports, tile, pin.joins)
        if self._game.items[pin.item].fluid:
            source, sink = (end.tile, tile) if pin.leaves else (tile, end.tile)
            self._pipelines.append(Pipeline(pin.item, (source,), (sink,), {end.tile: building.layout.bounds}))
            return
        own = StraightBelt(tile, tile, pin.heading)
        self._add_line(BeltLine(pin.item, belt, (own,), *((end, None) if pin.leaves else (None, end))))
        self._ground.take(self._entities[-1:])

    def _meet_base(self, pin: Pin, piece: Entity, ports: Sequence[Port]) -> Entity:
        """A tap's port is the half of its splitter that takes the standing belt's place."""
        if pin.leaves:
            self._add_ports(pin, ports, (piece.x, piece.y), pin.joins)
            return piece
        replaced = next(tile for tile in piece.tiles() if tile in self._ground.standing.at)
        self._add_ports(pin, ports, replaced, self._ground.on_map(replaced))
        return with_priority(piece, replaced, pin.first)

    def _add_ports(self, pin: Pin, ports: Sequence[Port], tile: Tile, joins: Tile | None) -> None:
        moved = (port.model_copy(update={"x": tile[0], "y": tile[1], "joins": joins}) for port in ports)
        (self._outputs if pin.leaves else self._inputs).extend(moved)

    def _poles_for(self, entities: Sequence[Entity]) -> list[Entity]:
        ground, kind = self._ground, self._equipment.catalogue.slim_pole
        try:
            poles = cover(self._game, kind, entities, ~(ground.barred | ground.taken | ground.reserved), ground.taken)
        except NoPoleError as error:
            tile = ground.on_map((error.entity.x, error.entity.y))
            raise NoRoomError(f"The site has no room for a pole by the {error.entity.name} at {tile}.") from None
        ground.take(poles)
        return poles

    def _connected(self, layout: Layout) -> Layout:
        ground, kind = self._ground, self._equipment.catalogue.slim_pole
        passable = crossable(ground.barred, math.floor(kind.wire_reach) - 1)
        try:
            layout = connect(self._game, kind, layout, ~(ground.barred | ground.taken), passable)
            ground.take(poles := [entity for entity in layout.entities if entity.name in self._game.poles])
            if not (poles and self._survey.mains):
                return layout
            free = ~(ground.barred | ground.taken | ground.reserved)
            line = joining_poles(self._game, kind, [poles, self._survey.mains], free, passable)
            return wired(self._game, replace(layout, entities=(*layout.entities, *line)))
        except NoPoleError as error:
            raise NoRoomError(
                f"No line of poles gets from {ground.on_map((error.entity.x, error.entity.y))} to the rest of the "
                "factory. Widen the `area`, or clear a way through the water or blocked ground."
            ) from None

    def _place_buildings(self, power_plants: Sequence[Draft]) -> list[Draft]:
        required = self._required
        cores = [self._place(required.core.draft, "the factory")] if required.core else []
        makers = {fluid: self._place(c.draft, f"the {fluid} works") for fluid, c in required.fluid_works.items()}
        cores += makers.values()
        others = [self._place(plant, "the power plant", self._survey.distances_for_boilers()) for plant in power_plants]
        for fluid, maker in makers.items():
            ends = port_ends(maker, self._game)
            self._fluid_outlets[fluid] = {ends[p].tile: maker.layout.bounds for p in maker.outputs if p.item == fluid}
        for core in cores:
            self._store_outputs(core)
        for item, rate in required.raw_targets.items():
            count = 1 if self._game.items[item].fluid else self._belts_for(rate)
            flow = Port(item=item, x=0, y=0, per_minute=rate / count)
            others += [self._place(depot(self._equipment, [flow]), f"the store for {item}") for _ in range(count)]
        self._cores += [core.layout for core in cores]
        self._starter += [charge for core in cores for charge in core.starter]
        self._entities += [entity for draft in others for entity in draft.layout.entities]
        self._outputs += [port for draft in others for port in draft.outputs]
        return cores + others

    def _place(self, draft: Draft, name: str, distances: Mapping[str, Field] | None = None) -> Draft:
        if distances is None:
            items = {port.item for port in draft.inputs if self._survey.offers(port.item)}
            distances = {item: self._survey.distance_from(item) for item in items}
            for pin in self._pins:
                distances[pin.item] = self._survey.distance_to(pin.item, [self._ground.in_arrays(pin.tile)])
            if self._survey.mains and not distances:
                to_mains = self._survey.distance_to(draft.inputs[0].item, ((e.x, e.y) for e in self._survey.mains))
                distances = {draft.inputs[0].item: to_mains}
        return site_building(self._ground, self._game, draft, name, distances, self._required.mined, self._margin)

    def _store_outputs(self, core: Draft) -> None:
        ends = port_ends(core, self._game)
        for_drills = {tile for outlets in self._fluid_outlets.values() for tile in outlets}
        for outlet in dict.fromkeys(ends[port] for port in core.outputs if ends[port].tile not in for_drills):
            flows = [port for port in core.outputs if ends[port] == outlet]
            item = flows[0].item
            if pin := self._pin_for(flows[0], leaves=True):
                self._join_to_pin(core, flows, pin)
                continue
            frame = self._equipment.spec.frame
            if frame.pins and not (self._survey.site.resources or frame.base):
                self._outputs += flows  # a site that is only a frame has no stores
                continue
            distances = {item: self._survey.distance_to(item, [outlet.tile])}
            store = self._place(depot(self._equipment, flows), f"the store for {item}", distances)
            inlet = port_ends(store, self._game)[store.inputs[0]]
            if self._game.items[item].fluid:
                bounds = {outlet.tile: core.layout.bounds}
                self._pipelines.append(Pipeline(item, (outlet.tile,), (inlet.tile,), bounds))
            else:
                belt = self._equipment.belt_for(sum(flow.per_minute or 0 for flow in flows), 1)
                self._lines.append(BeltLine(item, belt, outlet=outlet, inlet=inlet))
            self._entities += store.layout.entities
            self._outputs += store.outputs

    def _open_mines(self, buildings: Sequence[Draft]) -> None:
        """Wells go first, as they cannot move; the fuel goes last, when all that burns it is known."""
        for building in buildings:
            self._take_inputs(building)
        items = dict.fromkeys(need.item for need in self._needs)
        for item in [item for item in items if item != self._equipment.fuel]:
            self._mine(item)
        self._fuel_drills()
        self._mine(self._equipment.fuel)

    def _take_inputs(self, building: Draft) -> None:
        ends = port_ends(building, self._game)
        boils = any(entity.name in self._game.boilers for entity in building.layout.entities)
        fluids: dict[str, list[Port]] = defaultdict(list)
        for port in building.inputs:
            if pin := self._pin_for(port, leaves=False):
                self._join_to_pin(building, [port], pin)
            elif not self._survey.offers(port.item):
                self._inputs.append(port)
            elif self._game.items[port.item].fluid:
                fluids[port.item].append(port)
            else:
                self._needs.append(Need(port.item, port.per_minute or 0, ends[port], port.lane, for_boilers=boils))
        for fluid, ports in fluids.items():
            sinks = dict.fromkeys((ends[port].tile for port in ports), building.layout.bounds)
            self._pipe_in(fluid, sum(port.per_minute or 0 for port in ports), sinks)

    def _pipe_in(self, fluid: str, per_minute: float, sinks: Mapping[Tile, Rect]) -> None:
        distance = self._survey.distance_to(fluid, sinks)
        if resource := self._equipment.resource_for(fluid):
            sources = tap_wells(self._ground, self._equipment, resource, per_minute, distance, self._spare)
        else:
            sources = tap_shore(self._ground, self._equipment, per_minute * self._spare, distance)
        self._entities += [entity for entity, _ in sources]
        self._pipelines.append(Pipeline(fluid, tuple(tile for _, tile in sources), tuple(sinks), sinks))

    def _mine(self, item: str) -> None:
        needs, resource = [need for need in self._needs if need.item == item], self._equipment.resource_for(item)
        if not needs or not resource:
            return
        distance = self._survey.distance_to(item, (need.destination for need in needs))
        mines = dig(self._ground, self._equipment, resource, needs, distance, self._spare)
        for mine in mines:
            stretches = [*mine.mine_rows]
            # Drills that mine their own fuel are served first, so that nothing further on can starve them.
            for feeders in (mine.feeders if item == self._equipment.fuel else (), mine.need.feeders):
                stretches += nearest_first(stretches[-1].exit.tile, feeders)
            self._add_line(BeltLine(item, mine.belt, tuple(stretches), None, mine.need.inlet, mine.need.for_boilers))
            self._entities += [*mine.drills, *mine.fuel_inserters]
        self._mines += mines
        if resource.fluid:
            self._pipe_to_drills(resource, mines)

    def _fuel_drills(self) -> None:
        """As few fuel belts as will do pass all the burner drills that mine something else."""
        equipment = self._equipment
        burners = [mine for mine in self._mines if mine.feeders]
        burnt = [len(mine.drills) * equipment.drill_fuel(self._game.drills[mine.drills[0].name]) for mine in burners]
        count = min(len(burners), self._belts_for(2 * sum(burnt)))
        for line in range(count):
            share = slice(line * len(burners) // count, (line + 1) * len(burners) // count)
            need = Need(
                equipment.fuel, sum(burnt[share]), feeders=tuple(f for mine in burners[share] for f in mine.feeders)
            )
            if self._survey.offers(equipment.fuel):
                self._add_fuel_need(need)
            else:
                stretches = nearest_first(need.destination, need.feeders)
                self._add_line(BeltLine(equipment.fuel, equipment.belt_for(need.per_minute), tuple(stretches)))
                x, y = stretches[0].first
                self._inputs.append(Port(item=equipment.fuel, x=x, y=y, per_minute=need.per_minute))

    def _add_fuel_need(self, need: Need) -> None:
        """A belt that brings fuel to a core can pass the drills on its way, if one lane would carry both loads."""
        for place, other in enumerate(self._needs):
            total = need.per_minute + other.per_minute
            if other.item == need.item and not (other.for_boilers or other.feeders) and self._belts_for(2 * total) == 1:
                self._needs[place] = replace(other, per_minute=total, feeders=need.feeders)
                return
        self._needs.append(need)

    def _pipe_to_drills(self, resource: Resource, mines: Iterable[Mine]) -> None:
        assert resource.fluid
        fluid = resource.fluid.item
        sinks = {inlet.tile: Layout(mine.drills).bounds for mine in mines for inlet in mine.fluid_inlets}
        outlets = self._fluid_outlets.get(fluid)
        if outlets:
            self._pipelines.append(Pipeline(fluid, tuple(outlets), tuple(sinks), {**sinks, **outlets}))
            return
        per_minute = self._equipment.drill_fluid(resource, sum(mine.need.per_minute for mine in mines))
        if self._survey.offers(fluid):
            self._pipe_in(fluid, per_minute, sinks)
            return
        # Supplied by the user, at the first drill.
        (x, y), *others = sinks
        self._inputs.append(Port(item=fluid, x=x, y=y, per_minute=per_minute))
        if others:
            self._pipelines.append(Pipeline(fluid, ((x, y),), tuple(others), sinks))
        else:
            self._entities.append(part(self._equipment.catalogue.pipe, (x, y), carries=fluid))
            self._ground.take(self._entities[-1:])

    def _add_line(self, line: BeltLine) -> None:
        self._lines.append(line)
        self._entities += [entity for stretch in line.stretches for entity in stretch.entities(line.belt, line.item)]

    def _belts_for(self, per_minute: float) -> int:
        return math.ceil(per_minute / (2 * LANE_LOAD * LANE_LOAD * self._equipment.catalogue.belts[-1].lane_per_minute))
