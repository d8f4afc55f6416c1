"""Data packs on disk."""

import json
from functools import cache, lru_cache
from pathlib import Path

from layoutkit.game.pack import FORMAT, Game
from layoutkit.game.rockets import with_launches
from layoutkit.game.upgrade import from_format_1
from layoutkit.model.errors import InputError
from layoutkit.model.files import read_json, shortened, validated

_PACKS = Path(__file__).with_name("packs")
GAMES = ("base-2.0", "base-2.1", "space-age-2.0", "space-age-2.1")


def load_game(name_or_path: str | Path = "base-2.0") -> Game:
    """A shipped pack by name, or a pack file. `load_game(game.name)` gives the same game again."""
    name = "-".join(str(name_or_path).lower().replace("_", " ").split())
    if name in GAMES:
        return _shipped(name)
    try:
        path = Path(name_or_path).expanduser().resolve()
        changed = path.stat().st_mtime_ns
    except (OSError, ValueError):
        raise InputError(
            f"Unknown game '{shortened(str(name_or_path))}'. Choose {', '.join(GAMES)}, "
            "or give the path of a file made by `layoutkit pack`."
        ) from None
    return _from_file(path, changed)


def pack_text(game: Game) -> str:
    """A pack as JSON with one prototype to a line, so that two versions can be compared."""
    fields = {"format": game.format, **game.model_dump(mode="json", exclude_defaults=True)}
    return "{\n" + ",\n".join(f"{json.dumps(key)}:{_table_text(value)}" for key, value in fields.items()) + "\n}\n"


def _table_text(value: object) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)
    rows = (f"{json.dumps(name)}:{json.dumps(row, separators=(',', ':'))}" for name, row in value.items())
    return "{\n" + ",\n".join(rows) + "\n}"


@cache
def _shipped(name: str) -> Game:
    return with_launches(_as_stored(name))


def _as_stored(name: str) -> Game:
    return Game.model_validate_json((_PACKS / f"{name}.json").read_bytes())


@lru_cache(maxsize=8)
def _from_file(path: Path, changed: int) -> Game:
    data = read_json(path)
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise InputError(f"{path} is not a data pack. Make one with `layoutkit pack`.")
    if data["format"] > FORMAT:
        raise InputError(f"{path} was made by a later layoutkit. Upgrade, or make it again with `layoutkit pack`.")
    game = validated(Game, {**data, "name": str(path)}, f"The data pack {path}")
    if game.format == 1:
        game = from_format_1(game, map(_as_stored, GAMES))
    return with_launches(game)
