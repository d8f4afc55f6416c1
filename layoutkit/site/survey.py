"""What a site offers: where each raw item comes from, and how far away that is."""

from collections.abc import Iterable
from functools import cache, reduce

import numpy as np

from layoutkit.model.errors import InfeasibleError
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.model.masks import FAR, Field, Mask, corners_within, mask_of, steps_from, tiles_of
from layoutkit.model.site import Site
from layoutkit.site.equipment import SiteEquipment
from layoutkit.site.ground import Ground, crossable
from layoutkit.site.wells import shores

_BOILER_ROW = 80  # tiles of a pipeline's extent that are left for the boilers themselves
_LONGEST_SHAPE = 4  # a core is no use if it is many times as long as it is wide


class Survey:
    def __init__(self, equipment: SiteEquipment, site: Site) -> None:
        self.site, self._equipment = site, equipment
        pins, base = equipment.spec.frame.pins, equipment.spec.frame.base
        self.ground = Ground(site, equipment.game, [pin.tile for pin in pins], base.layout if base else None)
        x, y = self.ground.origin
        poles = Layout(base.mains if base else ()).shifted(-x, -y).entities
        self.mains = [pole for pole in poles if self.ground.holds((pole.x, pole.y))]
        pipe_gap = equipment.catalogue.pipe_tunnel.max_distance - 1
        self._passable = {
            False: crossable(self.ground.barred, equipment.tunnel_gap),
            True: crossable(self.ground.barred, pipe_gap),
        }
        self._distances: dict[str, Field] = {}
        self._source = cache(self._find_source)

    def offers(self, item: str) -> bool:
        return bool(self._source(item).any())

    def demand(self, items: Iterable[str], purpose: str, other_remedy: str = "") -> None:
        """Refuses a site without these items, unless the request says that they are supplied."""
        lacking = tuple(
            item for item in items if not self.offers(item) and item not in self._equipment.spec.production.inputs
        )
        if lacking:
            what = " and no ".join(self._describe(item) for item in lacking)
            raise InfeasibleError(
                f"The site has no {what}{purpose}. Add that to the site, within its `area`, or list "
                f"{', '.join(lacking)} under `inputs` and supply it yourself. {other_remedy}".strip(),
                lacking,
            )

    def distance_from(self, item: str) -> Field:
        if item not in self._distances:
            self._distances[item] = steps_from(
                self._passable[self._equipment.game.items[item].fluid], self._source(item)
            )
        return self._distances[item]

    def distances_for_boilers(self) -> dict[str, Field]:
        """Fuel counts double, as it is slow to arrive. Water must come without a pump, which would need the power."""
        fuel, water = self._equipment.fuel, self._equipment.water
        found = {item: self.distance_from(item) for item in (fuel, water) if self.offers(item)}
        if fuel in found:
            found[fuel] = np.minimum(2 * found[fuel], FAR)
        if water in found:
            unpumped = self._equipment.game.pipeline_extent - _BOILER_ROW
            found[water] = np.where(found[water] <= unpumped, found[water], FAR)
        return found

    def distance_to(self, item: str, tiles: Iterable[Tile]) -> Field:
        return steps_from(self._passable[self._equipment.game.items[item].fluid], mask_of(tiles, self.ground.shape))

    def largest_room(self, mined: Iterable[str]) -> Tile:
        """The width and height of the largest rectangle of free ground that leaves these resources clear."""
        free = reduce(np.logical_and, (~self.ground.deposits[name] for name in mined), self.ground.free)
        best, width = (0, 0), min(free.shape[0], 400)
        for height in range(4, min(free.shape[1], 400), 2):
            width = _widest(free, height, width)
            size = min(width, _LONGEST_SHAPE * height), min(height, _LONGEST_SHAPE * width)
            best = max(best, size, key=lambda size: size[0] * size[1])
        return best

    def _find_source(self, item: str) -> Mask:
        if resource := self._equipment.resource_for(item):
            return self.ground.deposits[resource.name] & self.ground.land
        found = shores(self.ground) if item == self._equipment.water else {}
        outlets = (facing.ahead(tile, -1) for facing, mask in found.items() for tile in tiles_of(mask))
        return mask_of(outlets, self.ground.shape)

    def _describe(self, item: str) -> str:
        if item == self._equipment.water and self.ground.water.any():
            return "shore that suits an offshore pump (three tiles by two of water), and so no water"
        return item


def _widest(free: Mask, height: int, at_most: int) -> int:
    strips = corners_within(free, 1, height)
    rows = np.arange(len(strips))[:, None]
    last_obstacle = np.maximum.accumulate(np.where(strips, -1, rows), axis=0)
    return min(at_most, int((rows - last_obstacle).max()))
