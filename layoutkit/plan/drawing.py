"""`draw`: a picture or a report of anything that can be checked."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal, TypeVar, get_args

from layoutkit.model.activity import Activity
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Factory, Port
from layoutkit.model.files import parse_json, read_text, validated
from layoutkit.model.geometry import Rect
from layoutkit.model.layout import Layout, Wire
from layoutkit.model.verdict import Finding, Verdict
from layoutkit.plan.result import Plan
from layoutkit.render.picture import draw_png, draw_svg
from layoutkit.render.port_rates import EXPLANATIONS
from layoutkit.render.report import write_report
from layoutkit.render.sheet import MAX_PIXELS
from layoutkit.verify.activity.entities import checked_activity, simulated_activity, unrated_activity
from layoutkit.verify.carried import annotate
from layoutkit.verify.check import diagnose
from layoutkit.verify.examination import Examination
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
    are marked. With `simulate`, a report has simulated rates and the output over time, as a plan's always does.
    """
    if kind not in KINDS:
        raise InputError(f"Cannot draw a {kind!r}. Choose png, svg or html.")
    stated = pick_page(stated_factories(source, game=game), 1 if page is None else page)
    opened = examine(stated, control)
    verdict, mended = diagnose(opened) if check else (Verdict(), opened)
    # Inference makes up a port wherever a slip breaks a line, so the ports are those of the mended factory.
    factory = mended.factory.model_copy(update={"site": stated.site})
    layout, faults, pack = _annotated(opened, mended), verdict.faults, opened.topology.game
    changed = bool(faults) and (mended is not opened or opened.flow_if_running is not opened.flow)
    checked = partial(checked_activity, mended, "once mended" if changed else "best case")
    if region:
        layout, faults = _cropped(layout, region), _inside(faults, region)
    if kind != "html":
        shown, caption = _with_best_rates(factory, checked) if check else (factory, "")
        ports = _inside(shown.inputs, region), _inside(shown.outputs, region)
        if kind == "png":
            return draw_png(
                layout, pack, *ports, faults=faults, site=stated.site, max_pixels=max_pixels, caption=caption
            )
        return draw_svg(layout, pack, *ports, faults=faults, site=stated.site, caption=caption).encode()

    plan = stated if isinstance(stated, Plan) else None
    simulation = plan.simulation if plan and verdict.ok else None
    running = opened
    if simulate:
        from layoutkit.verify.simulate import simulate as run  # loads the compiler, which takes a second

        if (mended.factory.inputs, mended.factory.outputs) != (opened.factory.inputs, opened.factory.outputs):
            running = replace(opened, stated=mended.factory)
        simulation = run(running.stated, control=control)
    if simulation:
        activity = simulated_activity(running, simulation)
    else:
        activity = checked() if check else unrated_activity(opened)
    ports_shown = {"inputs": _inside(factory.inputs, region), "outputs": _inside(factory.outputs, region)}
    return write_report(
        layout,
        pack,
        factory.model_copy(update=ports_shown),
        activity,
        faults=faults,
        notes=_notes(verdict, opened, mended),
        guessed={(port.x, port.y) for port in (mended.completed.doubtful if faults else mended.completed.inside)},
        cropped=region is not None,
        simulation=simulation,
        once_mended=checked() if simulation and changed else None,
        to_craft=plan.to_craft if plan else None,
    ).encode()


def _annotated(opened: Examination, mended: Examination) -> Layout:
    """The blueprint as it stands, with what each belt is meant to carry."""
    layout = annotate(opened)
    if mended is opened:
        return layout
    meant = {(entity.name, entity.x, entity.y): entity for entity in annotate(mended).entities}
    pairs = ((entity, meant.get((entity.name, entity.x, entity.y), entity)) for entity in layout.entities)
    return replace(layout, entities=tuple(replace(e, carries=twin.carries, recipe=twin.recipe) for e, twin in pairs))


def _with_best_rates(factory: Factory, checked: Callable[[], Activity]) -> tuple[Factory, str]:
    """Where no rate is planned, a picture shows those of the flow check, with a caption that says so."""
    if any(port.per_minute for port in (*factory.inputs, *factory.outputs)):
        return factory, ""
    activity = checked()
    rated = factory.model_copy(update={"inputs": activity.inputs, "outputs": activity.outputs})
    return rated, EXPLANATIONS[activity.basis] if activity.basis and (rated.inputs or rated.outputs) else ""


def _notes(verdict: Verdict, opened: Examination, mended: Examination) -> list[Finding]:
    """What was assumed must match the ports that are shown."""
    if mended is opened:
        return list(verdict.notes)
    left, top, _, _ = opened.layout.bounds
    assumed = [Finding(kind="assumed", x=left, y=top, message=text) for text in mended.completed.assumed]
    others = [note for note in verdict.notes if note.message not in opened.completed.assumed]
    return assumed + others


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


def _inside(things: tuple[_Placed, ...], region: Rect | None) -> tuple[_Placed, ...]:
    if region is None:
        return things
    left, top, right, bottom = region
    return tuple(thing for thing in things if left <= thing.x <= right and top <= thing.y <= bottom)
