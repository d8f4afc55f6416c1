"""From the names that people type to the game's own."""

import re
from collections.abc import Callable, Collection, Iterator

from layoutkit.game.load import GAMES, load_game
from layoutkit.game.pack import Game
from layoutkit.game.quality import quality_ladder
from layoutkit.model.errors import InputError
from layoutkit.model.files import shortened, suggestion

_QUALITIES = ("normal", "uncommon", "rare", "epic", "legendary")
_COLOURS = {
    "science-pack": {
        "red": "automation", "green": "logistic", "logistics": "logistic", "black": "military", "grey": "military",
        "gray": "military", "blue": "chemical", "chem": "chemical", "purple": "production", "yellow": "utility",
        "white": "space", "orange": "metallurgic", "pink": "electromagnetic",
    },
    "transport-belt": {"yellow": "", "basic": "", "red": "fast", "blue": "express", "green": "turbo"},
    "underground-belt": {"yellow": "", "red": "fast", "blue": "express", "green": "turbo"},
    "splitter": {"yellow": "", "red": "fast", "blue": "express", "green": "turbo"},
    "inserter": {
        "yellow": "", "plain": "", "basic": "", "red": "long-handed", "long": "long-handed", "blue": "fast",
        "green": "bulk",
    },
}  # fmt: skip
_NICKNAMES = {
    "green-circuit": "electronic-circuit", "red-circuit": "advanced-circuit", "blue-circuit": "processing-unit",
    "gear": "iron-gear-wheel", "iron-gear": "iron-gear-wheel", "gear-wheel": "iron-gear-wheel",
    "cable": "copper-cable", "iron": "iron-plate", "copper": "copper-plate", "steel": "steel-plate",
    "brick": "stone-brick", "wall": "stone-wall", "plastic": "plastic-bar", "lds": "low-density-structure",
    "engine": "engine-unit", "electric-engine": "electric-engine-unit", "robot-frame": "flying-robot-frame",
    "oil": "crude-oil", "crude": "crude-oil", "petroleum": "petroleum-gas", "gas": "petroleum-gas",
    "acid": "sulfuric-acid", "lube": "lubricant", "u-235": "uranium-235", "u-238": "uranium-238",
    "yellow-ammo": "firearm-magazine", "red-ammo": "piercing-rounds-magazine", "lamp": "small-lamp",
    "piercing-round": "piercing-rounds-magazine", "refinery": "oil-refinery", "chem-plant": "chemical-plant",
    "em-plant": "electromagnetic-plant", "kovarex": "kovarex-enrichment-process", "fish": "raw-fish",
    "small-pole": "small-electric-pole", "medium-pole": "medium-electric-pole", "big-pole": "big-electric-pole",
    "underground-pipe": "pipe-to-ground",
    **{
        f"{colour}-{noun}": f"{word}-{noun}".lstrip("-")
        for noun, words in _COLOURS.items()
        for colour, word in words.items()
    },
}  # fmt: skip
_SHORTHAND = (
    (r"sulph", "sulf"),
    (r"-chip$", "-circuit"),
    (r"-(science|sci|pack)$", "-science-pack"),
    (r"-science-science-pack$", "-science-pack"),
    (r"(^|-)(transport-)?belt$", r"\1transport-belt"),
    (r"underground(-transport-belt)?$", "underground-belt"),
    (r"^(assembler|am)-(\d)$", r"assembling-machine-\2"),
    (r"^prod\b", "productivity"),
    (r"^eff\b", "efficiency"),
    (r"^(productivity|speed|efficiency|quality)(-\d)?$", r"\1-module\2"),
    (r"-module-1$", "-module"),
)


def resolve_item(game: Game, text: str) -> str:
    """An item or fluid."""
    return _resolve(game, text, "item", "items")


def resolve_recipe(game: Game, text: str) -> str:
    return _resolve(game, text, "recipe", "recipes")


def resolve_machine(game: Game, text: str) -> str:
    return _resolve(game, text, "machine", "machines")


def resolve_module(game: Game, text: str) -> str:
    return _resolve(game, text, "module", "modules")


def resolve_beacon(game: Game, text: str) -> str:
    return _resolve(game, text, "beacon", "beacons")


def resolve_planet(game: Game, text: str) -> str:
    return _resolve(game, text, "planet", "planets")


def resolve_resource(game: Game, text: str) -> str:
    return _resolve(game, text, "resource", "resources", "ore")


def resolve_inserter(game: Game, text: str) -> str:
    return _resolve(game, text, "inserter", "inserters", "inserter")


def resolve_pole(game: Game, text: str) -> str:
    return _resolve(game, text, "pole", "poles", "pole")


def resolve_belt(game: Game, text: str) -> str:
    """A tier of belt, by the name of its plain belt."""
    name = _resolve(game, text, "belt", "belts", "belt")
    if game.belts[name].type != "transport-belt":
        plain = [belt.name for belt in game.belts.values() if belt.type == "transport-belt"]
        raise InputError(f"{name} is not a plain belt. Choose one of {', '.join(plain)}.")
    return name


def resolve_quality(game: Game, text: str) -> str:
    if name := match_name(text, quality_ladder(game)):
        return name
    _require_qualities(game, text)
    raise InputError(f"Unknown quality '{shortened(text)}'. Choose one of {', '.join(quality_ladder(game))}.")


def with_own_quality(resolve: Callable[[Game, str], str]) -> Callable[[Game, str], str]:
    """A resolver that also reads "rare beacon", "beacon (rare)" and "beacon@rare", and gives the last of these."""

    def resolved(game: Game, text: str) -> str:
        words, ladder = _spelling(text).split("-"), quality_ladder(game)
        for quality, rest in ((words[0], words[1:]), (words[-1], words[:-1])):
            if quality in ladder and rest and text not in game.items and text not in game.recipes:
                return f"{resolve(game, '-'.join(rest).removesuffix('-quality'))}@{quality}"
        return resolve(game, text)

    return resolved


def _require_qualities(game: Game, text: str) -> None:
    if len(quality_ladder(game)) == 1:
        raise InputError(
            f"'{shortened(text)}' asks for a quality, and {game.name} has none. Set the game to space-age-2.0 or "
            "space-age-2.1, or leave the quality out."
        )


def match_name(text: str, names: Collection[str], noun: str = "") -> str | None:
    """The one of `names` that `text` means, if any. `noun` is a last word that may be left out: "red" for a belt."""
    if text in names:
        return text
    spelt = {_spelling(name): name for name in names}
    readings = [*_readings(_spelling(text)), *_readings(f"{_spelling(text)}-{noun}" if noun else "")]
    return next((spelt[reading] for reading in readings if reading in spelt), None)


def _resolve(game: Game, text: str, kind: str, table: str, noun: str = "") -> str:
    names = getattr(game, table)
    if name := match_name(text, names, noun):
        return name
    spelling = _spelling(text)
    if set(spelling.split("-")) & set(_QUALITIES):
        _require_qualities(game, text)
        raise InputError(f"'{shortened(text)}' names a quality, which this {kind} cannot have. Leave the quality out.")
    for other in GAMES:
        if name := match_name(text, getattr(load_game(other), table), noun):
            raise InputError(f"{game.name} has no {kind} {name}. Set the game to {other}, which has it.")
    meanings = {nickname: name for nickname, name in _NICKNAMES.items() if name in names}
    hint = suggestion(spelling, {*names, *meanings}, meanings)
    choices = f"Choose one of {', '.join(names)}." if len(names) <= 20 else "Use the game's name, such as iron-plate."
    raise InputError(f"Unknown {kind} '{shortened(text)}'. {hint or choices}")


def _spelling(text: str) -> str:
    # The game copies a name as rich text: [item=iron-plate].
    text = re.sub(r"^\s*\[\w+=(.*)\]\s*$", r"\1", text[:200].lower())
    return "-".join(re.findall(r"[^\W\d_]+|\d+", text))


def _readings(spelling: str) -> Iterator[str]:
    for singular in (spelling, spelling.removesuffix("s"), re.sub(r"ies$", "y", spelling), spelling + "s"):
        yield singular
        for pattern, replacement in _SHORTHAND:
            singular = re.sub(pattern, replacement, singular)
        yield singular
        yield _NICKNAMES.get(singular, singular)
