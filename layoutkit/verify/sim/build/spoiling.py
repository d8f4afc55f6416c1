"""What a factory needs where something in it spoils."""

from collections.abc import Collection, Iterable

from layoutkit.game.pack import Game
from layoutkit.verify.sim.build.tables import Tables
from layoutkit.verify.sim.state import NEVER, PRODUCT, SPOILING, Slot


def spoil_results(game: Game, names: Iterable[str]) -> set[str]:
    items = (game.items[name] for name in names if name in game.items)
    return {item.spoils_into for item in items if item.spoil_ticks and item.spoils_into}


def trash_slots(tables: Tables, slots: Iterable[Slot]) -> list[Slot]:
    """For what may spoil in a machine's slots. Their size is not published, so one item in them halts it."""
    game, held = tables.topology.game, {slot.item for slot in slots}
    results = spoil_results(game, (name for name in tables.perishables if tables.items[name] in held))
    return [Slot(-1, tables.items[name], PRODUCT, 0, NEVER, NEVER, takeable=1) for name in sorted(results)]


def list_perishables(tables: Tables, present: Collection[str], *, by_hand: bool) -> None:
    items = tables.topology.game.items
    tables.perishables = [name for name, item in items.items() if item.spoil_ticks and (by_hand or name in present)]


def build_spoiling(tables: Tables) -> None:
    if tables.perishables:
        tables.add_actor(SPOILING, 0)
