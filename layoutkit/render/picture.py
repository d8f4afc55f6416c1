"""Pictures of a layout. They need no game art."""

from collections.abc import Sequence

from layoutkit.game.pack import Game
from layoutkit.model.factory import Port
from layoutkit.model.layout import Layout
from layoutkit.model.site import Site
from layoutkit.model.verdict import Finding
from layoutkit.render import png, svg
from layoutkit.render.scene import build_scene
from layoutkit.render.sheet import MAX_PIXELS, lay_out


def draw_png(
    layout: Layout,
    game: Game,
    inputs: Sequence[Port] = (),
    outputs: Sequence[Port] = (),
    *,
    faults: Sequence[Finding] = (),
    site: Site | None = None,
    max_pixels: int = MAX_PIXELS,
    caption: str = "",
) -> bytes:
    """The layout with its ports, faults and a legend. Tiles shrink until the map fits in `max_pixels`.

    `caption` is a line under the list of ports.
    """
    scene = build_scene(layout, game, inputs, outputs, faults, site)
    return png.paint(scene, lay_out(scene, max_pixels, caption))


def draw_svg(
    layout: Layout,
    game: Game,
    inputs: Sequence[Port] = (),
    outputs: Sequence[Port] = (),
    *,
    faults: Sequence[Finding] = (),
    site: Site | None = None,
    caption: str = "",
) -> str:
    """The same picture as `draw_png`, sharp at any zoom."""
    scene = build_scene(layout, game, inputs, outputs, faults, site)
    return svg.write(scene, lay_out(scene, caption=caption))
