"""A factory that is added to a base: it draws on the base's lines and power, and leaves it working."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from layoutkit.game.load import load_game
from layoutkit.model.control import Control
from layoutkit.model.errors import InfeasibleError, LayoutkitError, TimedOutError
from layoutkit.model.factory import Factory
from layoutkit.plan.base import BaseTrial, PowerShortError
from layoutkit.plan.proof import Proven
from layoutkit.plan.taps import Taps
from layoutkit.route.standing import Standing
from layoutkit.site.base import wired_layout
from layoutkit.site.links import NoWayError
from layoutkit.spec import Base, FactorySpec
from layoutkit.verify.base.reading import RunningBase, read_base
from layoutkit.verify.base.supply import supply_lines
from layoutkit.verify.carried import carrying

Build = Callable[[FactorySpec, Callable[[Proven], Proven]], Proven]
"""Builds and proves a factory by itself, and passes it through a last proof."""

_CHOICES = 4  # of lines to tap, where no belt gets from them to the factory


def extend_base(spec: FactorySpec, base: Base, control: Control, build: Build) -> Proven:
    """An input that has no pin is tapped from the base, if some line there carries it."""
    control.report("Simulating the base")
    pinned = [pin for pin in spec.frame.pins if not pin.leaves]
    free = [i for i in spec.production.inputs if i in spec.ratios.inputs and all(pin.item != i for pin in pinned)]
    tapped = {pin.item for pin in pinned if pin.joins}
    running = _running(spec, base, tapped.union(free), control)
    lines = {item: found for item in free if (found := supply_lines(running, item))}
    trial, known = BaseTrial(running, tapped.union(lines), control), carrying(running.spread)
    base, standing = replace(base, layout=known, mains=running.mains), Standing(known.entities, spec.game, known.wires)
    attempt = partial(_powered, build=build, finish=partial(trial.prove, targets=spec.item_targets))
    pins, choices = Taps(spec, standing, trial).pins(lines), _CHOICES
    while True:
        try:
            return attempt(replace(spec, frame=replace(spec.frame, pins=pins, base=base)))
        except NoWayError as error:
            stuck = {pin.joins for pin in pins if pin.item in lines and pin.item in error.items}
            lines = {item: [tiles for tiles in own if stuck.isdisjoint(tiles)] for item, own in lines.items()}
            if not (stuck and (choices := choices - 1)):
                raise
            control.report("Trying other lines of the base")
            try:
                pins = Taps(spec, standing, trial).pins(lines)
            except TimedOutError:
                raise
            except LayoutkitError:
                raise error from None


def _running(spec: FactorySpec, base: Base, drawn: set[str], control: Control) -> RunningBase:
    """A pin says what the line under it carries."""
    game, pins = spec.game, [pin for pin in spec.frame.pins if pin.joins]
    told = {pin.joins: pin.item for pin in pins if not pin.leaves}
    noted = [
        replace(entity, carries=entity.carries or tuple(told[tile] for tile in entity.tiles() if tile in told)[:1])
        for entity in base.layout.entities
    ]
    stated = Factory(
        game=game.name,
        blueprint="",
        hand_sizes={name: game.hand_size(name, spec.catalogue.capacity_level) for name in game.inserters},
        recipe_productivity=dict(spec.production.recipe_productivity),
        mining_productivity=spec.mining_productivity,
        site=spec.site,
        research=spec.research,
    )
    given = {pin.item for pin in pins if pin.leaves}
    layout = wired_layout(Standing(noted, game, base.layout.wires, base.drawn))
    return read_base(layout, load_game(game.name), stated, drawn, given, control)


def _powered(spec: FactorySpec, build: Build, finish: Callable[[Proven], Proven]) -> Proven:
    """Unless the site says which, the base's power is used, and engines are added where that falls short."""
    site = spec.site
    assert site and spec.frame.base
    if "power" in site.model_fields_set or spec.load_watts or not spec.frame.base.mains:
        return build(spec, finish)
    try:
        return build(replace(spec, site=site.model_copy(update={"power": "external"})), finish)
    except PowerShortError as short:
        try:
            return build(spec, finish)
        except InfeasibleError as lack:
            raise PowerShortError(f"{short} No engines can be planned here: {lack}") from None
