"""A factory on a space platform, whose foundation powers it."""

from dataclasses import replace

from layoutkit.game.pack import Game
from layoutkit.game.platform import PLATFORM_FLOOR
from layoutkit.model.factory import Draft
from layoutkit.model.layout import Wire


def on_foundation(draft: Draft, game: Game) -> Draft:
    """With the floor, and without the poles that every stage gives a factory."""
    layout = draft.layout
    kept = [place for place, entity in enumerate(layout.entities) if entity.name not in game.poles]
    places = {old: new for new, old in enumerate(kept)}
    wires = (Wire(places[wire.a], places[wire.b], wire.colour) for wire in layout.wires if wire.colour != "copper")
    entities = tuple(layout.entities[place] for place in kept)
    return replace(draft, layout=replace(layout, entities=entities, wires=tuple(wires), floor=(PLATFORM_FLOOR,)))
