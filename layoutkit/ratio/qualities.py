"""The qualities that a request asks for. In a resolved request, a name with none has the request's `quality`."""

from collections.abc import Iterator

from layoutkit.game.names import match_name, resolve_quality
from layoutkit.game.pack import Game
from layoutkit.game.quality import NORMAL, qualified, quality_ladder, quality_of, with_qualities
from layoutkit.model.errors import InputError
from layoutkit.model.request import BeaconChoice, RecipeChoice, Request

_Modules = tuple[str, ...] | str


def with_quality_names(game: Game, request: Request) -> Request:
    """A game whose qualities end lower than the default `max_quality` has them all researched."""
    ladder, highest = quality_ladder(game), request.max_quality
    lacks_default = highest == Request.model_fields["max_quality"].default and not match_name(highest, ladder)
    return request.changed(
        quality=resolve_quality(game, request.quality),
        max_quality=ladder[-1] if lacks_default else resolve_quality(game, highest),
    )


def game_for(game: Game, request: Request) -> Game:
    """With the qualities that the request names."""
    ladder = quality_ladder(game)
    asked = {quality_of(name): name for name in _names(request)} | {request.quality: "`quality`"}
    of_items = {quality_of(name): name for name in (*request.targets, *request.inputs, *request.recipes)}
    for quality, name in (of_items | asked).items():
        if ladder.index(quality) > ladder.index(request.max_quality):
            raise InputError(
                f"{name} is {quality}, but `max_quality` says that nothing above {request.max_quality} is researched. "
                "Ask for a lower quality, or raise `max_quality`."
            )
        if quality != NORMAL and request.inventory is not None:
            raise InputError(f"{name} is {quality}, but an `inventory` holds normal items only. Leave one of them out.")
    return with_qualities(game, tuple(sorted(asked)))


def at_its_quality(request: Request) -> Request:
    """With the machines, modules and beacons as the game's prototypes name them."""

    def modules(names: _Modules) -> _Modules:
        if isinstance(names, str):
            return qualified(names, request.quality)
        return tuple(qualified(name, request.quality) for name in names)

    def beacons(choice: BeaconChoice | None) -> BeaconChoice | None:
        if choice is None or choice.name is None:
            return choice
        name = qualified(choice.name, request.quality)
        return BeaconChoice(count=choice.count, modules=modules(choice.modules), name=name)

    recipes = {
        name: RecipeChoice(
            machine=choice.machine and qualified(choice.machine, request.quality),
            modules=choice.modules and modules(choice.modules),
            beacons=beacons(choice.beacons),
        )
        for name, choice in request.recipes.items()
    }
    return request.changed(
        machines=modules(request.machines),
        modules=modules(request.modules),
        beacons=beacons(request.beacons),
        recipes=recipes,
    )


def _names(request: Request) -> Iterator[str]:
    yield from (*request.machines, *request.inserters, request.pole)
    yield from (choice.machine for choice in request.recipes.values() if choice.machine)
    holders: list[Request | RecipeChoice] = [request, *request.recipes.values()]
    beacons = [holder.beacons for holder in holders if holder.beacons and holder.beacons.count]
    yield from (choice.name for choice in beacons if choice.name)
    for modules in (*(holder.modules or () for holder in holders), *(choice.modules for choice in beacons)):
        yield from [modules] if isinstance(modules, str) else modules
