"""`draw`: a picture or a report of anything that can be checked."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal, TypeVar, get_args

from layoutkit.model.control import Control
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Factory, Port
from layoutkit.model.files import parse_json, read_text, validated
from layoutkit.model.geometry import Rect
from layoutkit.model.layout import Layout, Wire
from layoutkit.model.verdict import Finding, Verdict
from layoutkit.plan.result import Plan
from layoutkit.render.picture import draw_png, draw_svg
from layoutkit.render.report import write_report
from layoutkit.render.sheet import MAX_PIXELS
from layoutkit.verify.carried import annotate
from layoutkit.verify.check import verdict_of
from layoutkit.verify.source import Source, examine, pick_page, stated_factories

Kind = Literal["png", "svg", "html"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_Placed = TypeVar("_Placed", Port, Finding)


def draw(
    source: Source,
    kind: Kind = "png",
    *,
    game: str | None = None,
    page: int | None = None,
    region: Rect | None = None,
    check: bool = True,
    simulate: bool = False,
    max_pixels: int = MAX_PIXELS,
    control: Control | None = None,
) -> bytes:
    """The bytes of a PNG, SVG or HTML file that shows a blueprint string, a file, a `Factory` or a `Plan`.

    `page` chooses from a book, counting from 1, and `region` keeps only what touches a rectangle. With `check`, faults
    are marked. With `simulate`, a report also shows the output over time, as a plan's always does.
    """
    if kind not in KINDS:
        raise InputError(f"Cannot draw a {kind!r}. Choose png, svg or html.")
    stated = pick_page(stated_factories(source, game=game), 1 if page is None else page)
    opened = examine(stated, control)
    verdict = verdict_of(opened) if check else Verdict()
    layout, faults, pack = annotate(opened), verdict.faults, opened.topology.game
    inputs = stated.inputs or verdict.inputs or opened.factory.inputs
    outputs = stated.outputs or verdict.outputs or opened.factory.outputs
    if region:
        layout, faults = _cropped(layout, region), _inside(faults, region)
        inputs, outputs = _inside(inputs, region), _inside(outputs, region)
    if kind == "png":
        return draw_png(layout, pack, inputs, outputs, faults=faults, site=stated.site, max_pixels=max_pixels)
    if kind == "svg":
        return draw_svg(layout, pack, inputs, outputs, faults=faults, site=stated.site).encode()
    plan = stated if isinstance(stated, Plan) else None
    simulation = plan.simulation if plan else None
    if simulate:
        from layoutkit.verify.simulate import simulate as run  # loads the compiler, which takes a second

        simulation = run(stated, control=control)
    return write_report(
        layout,
        pack,
        opened.factory.model_copy(update={"inputs": inputs, "outputs": outputs, "site": stated.site}),
        faults=faults,
        notes=verdict.notes,
        simulation=simulation,
        ratios=plan.ratios if plan else None,
        to_craft=plan.to_craft if plan else None,
    ).encode()


def read_pages(path: str, game: str | None = None) -> list[Factory]:
    """The blueprints in a file. A plan comes whole, so that its report has the ratios and the simulation."""
    text = read_text(path).strip()
    if not text.startswith("{"):
        return stated_factories(Factory(blueprint=text), game=game)
    with suppress(InputError):  # anything less than a whole plan is read, or refused, as `check` would
        return stated_factories(validated(Plan, parse_json(text, path), path), game=game)
    return stated_factories(text, game=game)


def _cropped(layout: Layout, region: Rect) -> Layout:
    left, top, right, bottom = region
    kept = [
        index
        for index, e in enumerate(layout.entities)
        if e.x <= right and e.x + e.width > left and e.y <= bottom and e.y + e.height > top
    ]
    if not kept:
        raise InputError(
            f"Nothing stands in {list(region)}. Give left, top, right and bottom within {list(layout.bounds)}."
        )
    places = {index: place for place, index in enumerate(kept)}
    wires = (Wire(places[w.a], places[w.b], w.colour) for w in layout.wires if w.a in places and w.b in places)
    return replace(layout, entities=tuple(layout.entities[index] for index in kept), wires=tuple(wires))


def _inside(things: tuple[_Placed, ...], region: Rect) -> tuple[_Placed, ...]:
    left, top, right, bottom = region
    return tuple(thing for thing in things if left <= thing.x <= right and top <= thing.y <= bottom)
