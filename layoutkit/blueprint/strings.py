"""The envelope of a blueprint string: a version digit, then base64 of compressed JSON."""

import base64
import json
import re
import zlib
from typing import Any

from layoutkit.model.errors import InputError

MAX_INFLATED_BYTES = 100_000_000  # about a million entities

Json = dict[str, Any]

_PASTE_DEBRIS = re.compile(r"[\s\ufeff\u200b\u00ad]+")
_FENCE = re.compile(r"\A```[a-z]*\s")
_ENVELOPE = re.compile(r"0[A-Za-z0-9+/]+=*")
_COPY_AGAIN = "Copy the whole string again with the game's export button."


def blueprints_in(text: str) -> list[Json]:
    """The JSON of each blueprint that has entities: one, or a book's pages in order, inner books included."""
    found: list[Json] = []
    pending = [decode(text)]
    while pending:
        match pending.pop():
            case {"blueprint": {"entities": entities} as blueprint} if entities:
                found.append(blueprint)
            case {"blueprint_book": {"blueprints": list(pages)}}:
                pending += reversed(pages)
    if not found:
        raise InputError(
            "This string holds no entities: it is empty, only tiles, or an upgrade or deconstruction planner. "
            "Export a blueprint of a factory, or a book of them."
        )
    return found


def decode(text: str) -> Json:
    """The JSON in a string as it was pasted. Like the game, this also takes the JSON itself."""
    text = trimmed(text)
    try:
        document = json.loads(text if text.startswith("{") else _inflate(_unwrap(text)))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not a blueprint: its JSON cannot be read ({error}). {_COPY_AGAIN}") from None
    kinds = ("blueprint", "blueprint_book", "upgrade_planner", "deconstruction_planner")
    if not isinstance(document, dict) or not any(kind in document for kind in kinds):
        raise InputError(f"This is not a blueprint or a book, though it holds JSON. {_COPY_AGAIN}")
    return document


def trimmed(text: str) -> str:
    """Without a byte-order mark, or the code fence that a chat puts round it."""
    return _FENCE.sub("", text.lstrip("\ufeff").strip()).removesuffix("```").strip()


def encode(document: Json) -> str:
    packed = zlib.compress(json.dumps(document, separators=(",", ":")).encode(), zlib.Z_BEST_COMPRESSION)
    return "0" + base64.b64encode(packed).decode()


def encode_page(blueprint: Json) -> str:
    """One of `blueprints_in` as a string of its own, unchanged."""
    return encode({"blueprint": blueprint})


def _unwrap(text: str) -> bytes:
    text = _PASTE_DEBRIS.sub("", text).strip("`'\"")
    if not text:
        raise InputError(f"The blueprint string is empty. {_COPY_AGAIN}")
    if not _ENVELOPE.fullmatch(text):
        if _ENVELOPE.match(text) and text.startswith("0e"):
            raise InputError(
                "The blueprint string has other text in it or after it. Give one string, with nothing round it."
            )
        raise InputError(f"This is not a blueprint string: those start with '0e', not {text[:12]!r}. {_COPY_AGAIN}")
    digits = text[1:].rstrip("=")
    # A lone last digit holds no whole byte. Without it, inflating tells that the string was cut.
    return base64.b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")


def _inflate(packed: bytes) -> bytes:
    inflater = zlib.decompressobj()
    try:
        inflated = inflater.decompress(packed, MAX_INFLATED_BYTES + 1)
    except zlib.error:
        raise InputError(f"This is not a blueprint string, or part of it was lost or changed. {_COPY_AGAIN}") from None
    if len(inflated) > MAX_INFLATED_BYTES:
        raise InputError(
            f"The blueprint string inflates past the limit of {MAX_INFLATED_BYTES // 10**6} MB. "
            "Export a smaller blueprint, or one page of the book."
        )
    if not inflater.eof:
        raise InputError(f"The blueprint string is cut short. {_COPY_AGAIN}")
    if inflater.unused_data:
        raise InputError("More text follows the blueprint string. Give one string at a time, or put them in a book.")
    return inflated
