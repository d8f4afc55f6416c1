"""A draft with heat pipes, their source, and the poles and markers that had to move for them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from layoutkit.heating.plot import Plot
from layoutkit.heating.ports import Lead, add_lead, cut_back, outwards_of, sides_at
from layoutkit.heating.towers import FuelledTower, fuelled_tower
from layoutkit.heating.tree import Bargain, HeatTree
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.factory import Charge, Draft, HeatPort, Port
from layoutkit.model.geometry import Direction, Rect, Tile, bounding
from layoutkit.model.layout import Layout
from layoutkit.power.fixtures import with_markers, with_poles
from layoutkit.power.rows import starting_fuel
from layoutkit.rules.geometry import at_origin
from layoutkit.rules.heat import degrees_needed, heating_watts
from layoutkit.spec import FactorySpec

_ROOM = 3  # tiles round the layout: enough for a heating tower, or to dive under a heat pipe
_TOWER_LOAD = 0.8  # of its rating; the rest warms the pipes
_SPARE_DEGREES = 50
_THAWING_SECONDS = 90  # of a tower's own belt


class Heater:
    """A draft that has heat pipes already, as one made of parts does, keeps them and gets no further tower."""

    def __init__(self, draft: Draft, spec: FactorySpec, control: Control, bargain: Bargain | None = None) -> None:
        self._draft, self._spec = draft, spec
        self._plot = plot = Plot(draft.layout, spec.catalogue)
        plot.remove(entity for entity in plot if entity.marker)
        plot.kept.update((charge.x, charge.y) for charge in draft.starter)
        left, top, right, bottom = self._inside = draft.layout.bounds
        plot.limits = left - _ROOM, top - _ROOM, right + _ROOM, bottom + _ROOM
        self._side = spec.frame.sides[0] if spec.frame.sides else Direction.WEST
        self._tree = HeatTree(plot, self._inside, control, bargain)
        self._inputs, self._starter = list(draft.inputs), list(draft.starter)
        self._leads: dict[Tile, Lead] = {}
        self._towers: list[FuelledTower] = []
        self._moved: dict[Tile, Tile] = {}  # the ports
        self._inlet: Tile | None = None  # of heat
        self._standing = [entity for entity in plot if entity.name in spec.game.reactors]
        for tower in self._standing:
            self._tree.add_source(tower)
        for pipe in (entity for entity in plot if entity.name == spec.catalogue.heat_pipe.name):
            self._tree.adopt(pipe)

    @property
    def pipes(self) -> Collection[Tile]:
        return self._tree.pipes

    @property
    def clashes(self) -> set[Tile]:
        return self._tree.clashes

    @property
    def claims(self) -> set[Tile]:
        """The tiles that heating takes."""
        leads = (self._leads[tower.belt.x, tower.belt.y].pieces for tower in self._towers)
        return {*self.pipes, *(tile for parts in (*self._towers, *leads) for part in parts for tile in part.tiles())}

    def lay(self) -> set[Tile]:
        """Gives the tiles on which heat pipes clash with the factory. Raises NoSolutionError."""
        plot, tree, draft, heating = self._plot, self._tree, self._draft, self._spec.ratios.heating
        assert heating
        for leaves, ports in enumerate((draft.inputs, draft.outputs)):
            usual = self._spec.frame.sides[leaves] if self._spec.frame.sides else None
            for port in ports:
                outwards = outwards_of(plot, port, self._inside, usual, leaves=bool(leaves))
                self._add_lead((port.x, port.y), outwards, leaves=bool(leaves))
        if self._spec.production.heating == "port":
            left, top, right, bottom = self._inside
            tree.join(self._edge_tiles((left - 1, top - 1, right + 1, bottom + 1)), next(iter(plot)))
        while self._needs_a_tower():
            self._add_tower()
        tree.grow()
        while self._needs_a_tower():  # for the tunnels that the heat pipes brought
            self._add_tower()
            tree.grow()
        tree.prune()

        plot.limits = bounding(entity.bounds for entity in plot if not tree.is_spared(entity))
        self._moved = cut_back(plot, self._leads.values())
        tree.spared.clear()
        tree.grow()
        self._inlet = (
            None if self._towers or self._standing else tree.join(self._edge_tiles(plot.limits), next(iter(plot)))
        )
        tree.prune()
        return tree.clashes

    def _needs_a_tower(self) -> bool:
        heating = self._spec.ratios.heating
        assert heating
        if self._spec.production.heating != "tower" or self._standing:
            return False
        return heating_watts(self._spec.game, self._plot) > len(self._towers) * _TOWER_LOAD * heating.tower_watts

    def finished(self) -> Draft:
        """Once nothing clashes. Raises NoSolutionError if there is no room for a pole."""
        self._tree.add_shortcuts()
        draft, moved, inlet, layout = self._draft, self._moved, self._inlet, self._plot.layout()
        result = replace(
            draft,
            layout=layout,
            inputs=_moved(self._inputs, moved),
            outputs=_moved(draft.outputs, moved),
            starter=tuple(self._starter),
            heat_ports=(self._heat_port(layout, inlet),) if inlet else (),
        )
        return with_markers(self._spec, with_poles(self._spec, at_origin(result)))

    def _add_lead(self, tile: Tile, outwards: Direction, *, leaves: bool) -> None:
        if tile not in self._leads:
            self._leads[tile] = add_lead(self._plot, tile, outwards, leaves=leaves)
            self._tree.spared.update({(piece.x, piece.y): piece for piece in self._leads[tile].pieces})

    def _add_tower(self) -> None:
        """Its own belt is frozen at first, so it starts on fuel that is put in by hand."""
        game, heating = self._spec.game, self._spec.ratios.heating
        assert heating
        built = bounding(entity.bounds for entity in self._plot if not self._tree.is_spared(entity))
        tower, inserter, belt = parts = fuelled_tower(self._plot, heating, built, self._side)
        self._plot.add(parts)
        self._towers.append(parts)
        self._add_lead((belt.x, belt.y), self._side, leaves=False)
        if len(self._towers) > 1:
            self._tree.link(tower)
        self._tree.add_source(tower)
        # Its own belt gets heat by the shortest way, and not by way of the whole factory.
        grown = bounding([built, tower.bounds, belt.bounds])
        for piece in (inserter, belt, *self._leads[belt.x, belt.y].pieces):
            if bounding([grown, piece.bounds]) == grown:
                self._tree.spared.pop((piece.x, piece.y), None)
                self._tree.thaw(piece)
        self._tree.keep()
        self._inputs.append(Port(item=heating.fuel, x=belt.x, y=belt.y, per_minute=float(heating.fuel_per_minute)))
        amount = starting_fuel(game, game.reactors[tower.name], heating.tower_watts, heating.fuel, _THAWING_SECONDS)
        self._starter.append(
            Charge(item=heating.fuel, amount=min(amount, game.items[heating.fuel].stack_size), x=tower.x, y=tower.y)
        )

    def _edge_tiles(self, bounds: Rect) -> list[Tile]:
        """Those on the side of the inputs that are free or hold a heat pipe, from the middle outwards."""
        left, top, right, bottom = bounds
        tiles = [(x, y) for x in (left, right) for y in range(top, bottom + 1)]
        tiles += [(x, y) for y in (top, bottom) for x in range(left + 1, right)]
        usable = (
            t for t in tiles if self._side in sides_at(t, bounds) and (self._plot.is_free(t) or t in self._tree.pipes)
        )
        return sorted(usable, key=lambda tile: math.dist(tile, ((left + right) / 2, (top + bottom) / 2)))

    def _heat_port(self, layout: Layout, tile: Tile) -> HeatPort:
        game, heat = self._spec.game, self._spec.catalogue.heat_pipe.heat
        assert heat
        degrees = _SPARE_DEGREES * math.ceil(degrees_needed(game, layout.entities, tile) / _SPARE_DEGREES + 1)
        if degrees > heat.max_temperature:
            raise NoSolutionError("one port for heat does not reach so far")
        return HeatPort(x=tile[0], y=tile[1], degrees=degrees, watts=heating_watts(game, layout.entities))


def _moved(ports: Sequence[Port], moved: dict[Tile, Tile]) -> tuple[Port, ...]:
    return tuple(port.model_copy(update=dict(zip("xy", moved[port.x, port.y], strict=True))) for port in ports)
