"""Whatever a user hands to `check`, `simulate` or `render`, as factories."""

import os

from layoutkit.blueprint.read import read_page
from layoutkit.blueprint.schema import names_in, version_of
from layoutkit.blueprint.schema import validated as validated_blueprint
from layoutkit.blueprint.strings import Json, blueprints_in, encode_page, trimmed
from layoutkit.game.load import GAMES, load_game
from layoutkit.game.names import match_name, resolve_inserter, resolve_item, resolve_planet, resolve_quality
from layoutkit.game.pack import HIGHEST_PILE, Game
from layoutkit.game.platform import PLATFORM_FLOOR, with_platform
from layoutkit.model.control import UNWATCHED, Control
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Factory, Port
from layoutkit.model.files import parse_json, read_text, validated
from layoutkit.model.layout import Layout
from layoutkit.verify.examination import Examination
from layoutkit.verify.limits import refuse_oversize
from layoutkit.verify.stand_in import game_of, pack_of

Source = str | os.PathLike[str] | Factory
"""A blueprint string, a plan's JSON, the path of either, "-" for standard input, or a factory or plan."""

_LONGEST_PATH = 1000


def open_source(source: Source, *, game: str | None = None, page: int | None = None) -> Examination:
    """One factory, with what it does not declare inferred. A book opens at `page`, counted from 1, or at its first."""
    return examine(pick_page(stated_factories(source, game=game), 1 if page is None else page))


def examine(factory: Factory, control: Control | None = None) -> Examination:
    game, control = pack_of(factory), control or UNWATCHED
    return Examination(read_layout(factory, game, control), game, factory, control)


def read_layout(factory: Factory, game: Game, control: Control) -> Layout:
    """Raises `InputError`, before the work, for one that is too large."""
    page = blueprints_in(factory.blueprint)[0]
    refuse_oversize(page)
    return read_page(page, game, control)


def pick_page(factories: list[Factory], page: int) -> Factory:
    if not 1 <= page <= len(factories):
        raise InputError(f"There is no page {page}. Choose one from 1 to {len(factories)}.")
    return factories[page - 1]


def stated_factories(
    source: Source,
    *,
    game: str | None = None,
    capacity_level: int | None = None,
    belt_stack: int | None = None,
    planet: str | None = None,
    control: Control | None = None,
) -> list[Factory]:
    """A factory for each page, with only what was declared. The options override a plan's own."""
    if capacity_level is not None and capacity_level < 0:
        raise InputError(f"The capacity level is {capacity_level}. Give 0 for no inserter research, or more.")
    if belt_stack is not None and not 1 <= belt_stack <= HIGHEST_PILE:
        raise InputError(f"The belt stack is {belt_stack}. Give the items in a pile, from 1 to {HIGHEST_PILE}.")
    given = source if isinstance(source, Factory) else _parse(_text_of(source))
    given = given.model_copy(update={"planet": planet}) if planet else given
    pages = blueprints_in(given.blueprint)
    if len(pages) > 1 and (given.inputs or given.outputs):
        raise InputError("Inputs and outputs belong to one blueprint, but this is a book. Give one of its pages.")
    pack = load_game(
        game
        or (
            given.game
            if "game" in given.model_fields_set
            else _likeliest_game(pages, given.planet, control or UNWATCHED)
        )
    )
    if game and not planet and given.planet not in pack.planets:
        given = given.model_copy(update={"planet": None})  # it is one of the plan's own game
    changes = {
        "game": pack.name,
        "belt_stack": belt_stack or given.belt_stack,
        **_in_game_names(given, game_of(given, pack)),
    }
    if capacity_level is not None:
        changes["hand_sizes"] = {name: pack.hand_size(name, capacity_level) for name in pack.inserters}
    strings = [given.blueprint] if len(pages) == 1 else map(encode_page, pages)
    return [given.model_copy(update={**changes, "blueprint": string}) for string in strings]


def _text_of(source: str | os.PathLike[str]) -> str:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Cannot read a {type(source).__name__}. Give a blueprint string, a path or a plan.")
    if isinstance(source, str):
        start = trimmed(source).lstrip("`'\"")
        pasted = start.startswith("{") or (start.startswith("0e") and "." not in start[-6:])
        if pasted or not start or len(source) > _LONGEST_PATH:
            return source
    return read_text(os.fspath(source))


def _parse(text: str) -> Factory:
    text = trimmed(text)
    data = parse_json(text, "The plan") if "{" in text else {}
    if not data or not isinstance(data, dict) or "blueprint_book" in data or isinstance(data.get("blueprint"), dict):
        return Factory(blueprint=text)
    return validated(Factory, data, "The plan")


def _likeliest_game(pages: list[Json], planet: str | None, control: Control) -> str:
    """The base game of the string's version, unless it uses something that only the expansion has."""
    newest, used = (0, 0), set[str]()
    for page in pages:
        refuse_oversize(page)
        blueprint = validated_blueprint(page, control)
        newest = max(newest, version_of(blueprint))
        used.update(names_in(blueprint))
    base, expanded = (name for name in GAMES if name.endswith("2.1" if newest >= (2, 1) else "2.0"))
    if planet and not match_name(planet, load_game(base).planets):
        return expanded
    if newest < (2, 0):
        return base

    def unknown(name: str) -> int:
        pack = load_game(name)
        floors = [PLATFORM_FLOOR] if pack.platform else []
        return len(used.difference(pack.entities, pack.recipes, pack.items, pack.qualities, floors))

    return expanded if unknown(base) and unknown(expanded) < unknown(base) else base


def _in_game_names(factory: Factory, game: Game) -> dict[str, object]:
    def named(ports: tuple[Port, ...]) -> tuple[Port, ...]:
        return tuple(port.model_copy(update={"item": resolve_item(game, port.item)}) for port in ports)

    if bad := [size for size in factory.hand_sizes.values() if not 1 <= size <= 255]:
        raise InputError(f"A hand size is {bad[0]}. Give the items that an inserter holds, from 1 to 255.")
    if bad_ports := [p for p in (*factory.inputs, *factory.outputs) if not 0 <= (p.per_minute or 0) < 1e12]:
        raise InputError(f"The rate of {bad_ports[0].item} is {bad_ports[0].per_minute}. Give a positive number.")
    highest = factory.max_quality and resolve_quality(game, factory.max_quality)
    if not 0 <= factory.load_watts < 1e15:
        raise InputError(f"The load is {factory.load_watts}. Give a positive number of watts.")
    return {
        "planet": factory.planet and resolve_planet(with_platform(game), factory.planet),
        "max_quality": highest,
        "inputs": named(factory.inputs),
        "outputs": named(factory.outputs),
        "hand_sizes": {resolve_inserter(game, name): size for name, size in factory.hand_sizes.items()},
        "stock": {resolve_item(game, item): count for item, count in factory.stock.items()},
        "made_in_place": {resolve_item(game, item): rate for item, rate in factory.made_in_place.items()},
    }
