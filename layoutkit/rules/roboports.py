"""Roboports: which chests they serve, which of them link, and where more must stand."""

from dataclasses import replace

import numpy as np

from layoutkit.game.prototypes import Other
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.factory import Draft
from layoutkit.model.geometry import Rect
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.masks import Mask, corners_within, mask_of, tiles_of, window
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import at_origin, part
from layoutkit.rules.poles import connect, cover, pruned, wired


def roboport_of(catalogue: Catalogue) -> Other:
    kinds = [kind for kind in catalogue.game.others.values() if kind.logistic_radius]
    if not kinds:
        raise InputError(
            f"{catalogue.game.name} does not say how far a roboport reaches. Make the pack again with "
            "`layoutkit pack`, or leave out `robots`."
        )
    return catalogue.plainest(kinds, "roboport")


def with_roboports(catalogue: Catalogue, draft: Draft) -> Draft:
    """With each output within one logistic network. Further roboports stand in holes, or on a side with no input."""
    kind = roboport_of(catalogue)
    if not _unserved(kind, draft):
        return draft
    margin = kind.width + 1
    draft = at_origin(draft).shifted(margin, margin)
    free, added = _free_ground(draft, margin), []
    while chests := _unserved(kind, draft):
        standing = [entity for entity in draft.layout.entities if entity.name == kind.name]
        spots = (part(kind, corner) for corner in tiles_of(corners_within(free, kind.width, kind.height)))
        linked = [spot for spot in spots if any(_apart(spot, other) <= 2 * kind.logistic_radius for other in standing)]
        bounds = draft.layout.bounds
        gains = {spot: sum(_serves(kind, spot, chest) for chest in chests) for spot in linked}
        best = max(gains, key=lambda spot: (gains[spot], -_area_with(bounds, spot)), default=None)
        if best is None or not gains[best]:
            raise NoSolutionError("No roboport at its edge reaches all of this mall. Lower `max_height`, or split it.")
        free[mask_of(best.tiles(), free.shape)] = False
        added.append(best)
        draft = replace(draft, layout=replace(draft.layout, entities=(*draft.layout.entities, best)))
    return at_origin(_powered(catalogue, draft, added, free))


def _apart(a: Entity, b: Entity) -> float:
    return max(abs(a.centre[0] - b.centre[0]), abs(a.centre[1] - b.centre[1]))


def _serves(kind: Other, roboport: Entity, chest: Entity) -> bool:
    return _apart(roboport, chest) < kind.logistic_radius


def _unserved(kind: Other, draft: Draft) -> list[Entity]:
    roboports = [entity for entity in draft.layout.entities if entity.name == kind.name]
    tiles = {(port.x, port.y) for port in draft.outputs}
    chests = (entity for entity in draft.layout.entities if (entity.x, entity.y) in tiles)
    return [chest for chest in chests if not any(_serves(kind, roboport, chest) for roboport in roboports)]


def _free_ground(draft: Draft, margin: int) -> Mask:
    """Ports must stay on the edge, so nothing may stand past a side that has one."""
    left, top, right, bottom = draft.layout.bounds
    shape = right + margin + 1, bottom + margin + 1
    xs, ys = {port.x for port in draft.inputs}, {port.y for port in draft.inputs}
    grown = (
        left - margin * (left not in xs),
        top - margin * (top not in ys),
        right + margin * (right not in xs),
        bottom + margin * (bottom not in ys),
    )
    free = np.zeros(shape, np.bool_)
    free[window(grown)] = True
    return free & ~mask_of((tile for entity in draft.layout.entities for tile in entity.tiles()), shape)


def _area_with(bounds: Rect, entity: Entity) -> int:
    (left, top, right, bottom), (x0, y0, x1, y1) = bounds, entity.bounds
    return (max(right, x1) - min(left, x0) + 1) * (max(bottom, y1) - min(top, y0) + 1)


def _powered(catalogue: Catalogue, draft: Draft, added: list[Entity], free: Mask) -> Draft:
    game, pole, inside = catalogue.game, catalogue.slim_pole, np.zeros_like(free)
    inside[window(draft.layout.bounds)] = True
    poles = cover(game, pole, added, free & inside, ~free)
    free = free & inside & ~mask_of(((each.x, each.y) for each in poles), free.shape)
    layout = replace(draft.layout, entities=(*draft.layout.entities, *poles))
    entities = connect(game, pole, layout, free, inside).entities
    rest = [entity for entity in entities if entity.name not in game.poles]
    needed = pruned(game, [entity for entity in reversed(entities) if entity.name in game.poles], rest)
    return replace(draft, layout=wired(game, Layout((*rest, *needed))))  # a mall has no circuit wires
