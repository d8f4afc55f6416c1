"""What the server remembers between calls, so that an answer can be an id."""

import hashlib
from collections import OrderedDict
from dataclasses import dataclass
from threading import Lock

from layoutkit import Factory, Game, InputError, Layout, Request, Tile, read_blueprint

MAX_ENTRIES = 64
MAX_CHARACTERS = 8_000_000  # of blueprint strings; a plan of 100,000 entities has about a million


@dataclass(frozen=True, slots=True)
class StoredResult:
    """A plan, a route or a checked blueprint."""

    factory: Factory
    route: Layout | None = None  # a route's pieces, which know what they carry and cannot be moved
    clear_first: tuple[Tile, ...] = ()
    asked: Request | None = None  # a plan's request, before presets filled it in

    @property
    def has_place(self) -> bool:
        """Whether its coordinates are the map's."""
        return self.route is not None or self.factory.on_map

    def layout(self, game: Game) -> Layout:
        return self.route or read_blueprint(self.factory.blueprint, game)


class Store:
    """Forgets the entry that was used longest ago. Safe to share between threads."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, StoredResult] = OrderedDict()
        self._lock = Lock()

    def put(self, kind: str, entry: StoredResult) -> str:
        key = f"{kind}-{hashlib.sha256(entry.factory.model_dump_json().encode()).hexdigest()[:8]}"
        with self._lock:
            self._entries[key] = entry
            self._entries.move_to_end(key)
            while len(self._entries) > MAX_ENTRIES or (len(self._entries) > 1 and self._size() > MAX_CHARACTERS):
                self._entries.popitem(last=False)
        return key

    def get(self, key: str) -> StoredResult:
        key = key.strip()
        with self._lock:
            if key not in self._entries:
                recent = ", ".join(list(self._entries)[-5:]) or "none"
                raise InputError(
                    f"Nothing has the id '{key[:40]}'. The server keeps its last {MAX_ENTRIES} results until it stops "
                    f"(the latest: {recent}). Repeat the call that gave the id."
                )
            self._entries.move_to_end(key)
            return self._entries[key]

    def _size(self) -> int:
        return sum(len(entry.factory.blueprint) for entry in self._entries.values())
