"""The folder that a plan is saved in."""

import json
from pathlib import Path

from layoutkit.model.errors import InputError
from layoutkit.model.saving import require_writable

PLAN, BLUEPRINT, BOOK, PICTURE, REPORT = FILES = "plan.json", "blueprint.txt", "book.txt", "layout.png", "report.html"


def require_free(folder: Path) -> None:
    """Raises InputError unless a plan can be saved there, replacing nothing but an older plan."""
    require_writable(folder, FILES)
    saved = _saved_blueprint(folder / PLAN)
    for name in FILES:
        path = folder / name
        if path.exists() and (saved is None or (name == BLUEPRINT and _text(path).strip() != saved)):
            raise InputError(
                f"{path} is not part of a saved plan, and saving one there would replace it. "
                "Move it, or choose another folder."
            )


def _saved_blueprint(path: Path) -> str | None:
    try:
        match json.loads(_text(path)):
            case {"blueprint": str(blueprint), "request": dict(), "simulation": dict()}:
                return blueprint
    except (ValueError, RecursionError):
        pass
    return None


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError:
        return ""
    return data.decode(json.detect_encoding(data), "replace")
