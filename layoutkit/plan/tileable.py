"""A design whose copies chain, proven alone and as a whole chain."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.factory import Draft, Tiling
from layoutkit.model.geometry import Direction
from layoutkit.model.scheme import Coupling
from layoutkit.plan.proof import Proven, UnprovenError, prove
from layoutkit.rules.geometry import turned
from layoutkit.scale.split import is_large
from layoutkit.scale.tile import as_tile, chained
from layoutkit.spec import FactorySpec

_MOST_COPIES = 16
_MOST_MACHINES = 1200  # in the chain that is proven


def require_tileable(spec: FactorySpec) -> None:
    sides = spec.frame.sides
    reasons = {
        "Give `ports` two opposite sides, such as west-east.": sides is None or sides[0] != sides[1].opposite,
        "Leave out `site` and `port_tiles`, which fix its place.": spec.on_map,
        "Leave out `premixed`: its belts run on to the next copy.": spec.frame.premixed,
        "Leave out `tileable`: heat pipes are not planned from one copy to the next.": bool(spec.ratios.heating),
        "Lower the rate, and chain more copies.": is_large(spec),
    }
    for remedy in (remedy for remedy, applies in reasons.items() if applies):
        raise InputError(f"This cannot be tileable. {remedy}")


def prove_tile(spec: FactorySpec, draft: Draft, control: Control, couplings: Sequence[Coupling] = ()) -> Proven:
    assert spec.frame.sides
    turns = (spec.frame.sides[0] - Direction.WEST) % 4
    try:
        tile = as_tile(spec.catalogue, _turned(spec, draft, -turns))
    except NoSolutionError as error:
        raise UnprovenError(str(error)) from None
    copies, posed = _proven_copies(spec, tile, control), _turned(spec, tile, turns)
    width, height = posed.layout.size
    if width > (spec.frame.max_width or width) or height > (spec.frame.max_height or height):
        raise UnprovenError(f"with its belts brought into line, it takes {width} x {height} tiles")
    dx, dy = spec.frame.sides[1].ahead((0, 0), tile.layout.size[0])
    posed = replace(posed, layout=replace(posed.layout, tiles_by=(width, height)))
    return prove(replace(spec, tiling=Tiling(dx=dx, dy=dy, copies=copies)), posed, control, couplings)


def _turned(spec: FactorySpec, draft: Draft, quarters: int) -> Draft:
    for _ in range(quarters % 4):
        draft = turned(draft, spec.game)
    return draft


def _proven_copies(spec: FactorySpec, tile: Draft, control: Control) -> int:
    """As many as the belts and pipes could carry, or else fewer: inserters may load only one lane."""
    game, lane = spec.game, spec.catalogue.belts[-1].lane_per_minute
    belts: dict[tuple[int, int], float] = {}
    most = min(_MOST_COPIES, _MOST_MACHINES // spec.ratios.machine_count)
    for port in (*tile.inputs, *tile.outputs):
        if game.items[port.item].fluid:
            most = min(most, game.pipeline_extent // tile.layout.size[0])
        else:
            belts[port.x, port.y] = belts.get((port.x, port.y), 0) + (port.per_minute or 0)
    most = min([most, *(math.floor(2 * lane / rate + 1e-9) for rate in belts.values() if rate)])
    for copies in dict.fromkeys(math.floor(most * share) for share in (1, 0.85, 0.5, 0.3)):
        targets = {item: copies * rate for item, rate in spec.production.targets.items()}
        with suppress(UnprovenError):
            if copies > 1:
                whole = replace(spec, production=replace(spec.production, targets=targets))
                prove(whole, chained(spec.catalogue, tile, copies), control)
                return copies
    return 1
