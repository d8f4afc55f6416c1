"""Reading what users saved or typed, with errors that name the cause and a remedy."""

import difflib
import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from layoutkit.model.errors import InputError

MAX_FILE_BYTES = 64 * 2**20
_FAULTS_SHOWN = 5

Model = TypeVar("Model", bound=BaseModel)


def read_text(path: str | Path) -> str:
    """The text of a file in UTF-8 or UTF-16, with or without a byte-order mark. `-` is standard input."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with Path(path).expanduser().open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {shortened(str(path))}: {reason}. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB. Check that it is the right file.")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def parse_json(text: str, source: str) -> Any:
    """`source` names the text in an error."""
    if not text.strip():
        raise InputError(f"{source} is empty. It should hold a JSON object.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source} is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}. "
            'Use straight "double quotes", write \\ in a path as / and leave out comments and trailing commas.'
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{source} nests too deeply or holds too long a number. Check the file.") from None


def read_json(path: str | Path) -> Any:
    return parse_json(read_text(path), str(path))


def read_model(model: type[Model], path: str | Path) -> Model:
    return validated(model, read_json(path), str(path))


def validated(model: type[Model], data: object, source: str) -> Model:
    """`data` as a `model`, or an InputError that names each wrong field of `source`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [_explain(model, fault) for fault in error.errors()[:_FAULTS_SHOWN]]
        raise InputError(f"{source}: {' '.join(faults)}") from None


def suggestion(text: str, known: Iterable[str], meanings: Mapping[str, str] | None = None) -> str:
    """A sentence that offers the nearest names, or nothing where none is near. `meanings` translates nicknames."""
    names = sorted(known)
    near = difflib.get_close_matches(text[:100], names, n=3, cutoff=0.6)
    near += [name for name in names if len(text) > 2 and text in name and name not in near][:3]
    near = list(dict.fromkeys((meanings or {}).get(name, name) for name in near))
    return f"Did you mean {', '.join(near)}?" if near else ""


def shortened(text: str, length: int = 120) -> str:
    return text if len(text) <= length else text[:length] + "..."


def _explain(model: type[BaseModel], fault: Mapping[str, Any]) -> str:
    place = shortened(".".join(map(str, fault["loc"])))
    if fault["type"] == "extra_forbidden":
        fields = _field_names(model, nested=len(fault["loc"]) > 1) - {fault["loc"][-1]}
        hint = suggestion(str(fault["loc"][-1]), fields) or f"Remove it, or use one of {', '.join(sorted(fields))}."
        return f"Unknown field '{place}'. {hint}"
    if fault["type"] == "missing":
        return f"'{place}' is missing. Add it."
    if fault["type"] == "value_error":
        return f"{place}: {fault['ctx']['error']}".removeprefix(": ")
    wanted = "Input should be a JSON object" if fault["type"] == "model_type" else fault["msg"]
    subject = f"'{place}'" if place else "It"
    return f"{subject} is {shortened(repr(fault['input']), 60)}. {wanted.replace('Input should', 'It should')}."


def _field_names(model: type[BaseModel], *, nested: bool) -> set[str]:
    schema = model.model_json_schema()
    owners = schema.get("$defs", {}).values() if nested else [schema]
    return {name for owner in owners for name in owner.get("properties", ())}
