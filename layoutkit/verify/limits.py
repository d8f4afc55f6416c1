"""How large a blueprint may be."""

from layoutkit.blueprint.strings import Json
from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.layout import Layout

MAX_ENTITIES = 1_000_000
"""In one blueprint, for the check, the simulator and pictures alike."""

MAX_SIMULATED_MACHINES = 100_000
"""Machines, drills, labs, boilers, engines, pumps and chests together."""

MAX_SIMULATED_INSERTERS = 300_000


def refuse_oversize(page: Json) -> None:
    entities = page.get("entities")
    if isinstance(entities, list) and len(entities) > MAX_ENTITIES:
        raise InputError(
            f"The blueprint has {len(entities):,} entities, and the limit is {MAX_ENTITIES:,}. Give it in parts."
        )


def refuse_oversize_run(layout: Layout, game: Game) -> None:
    """The simulator's tables are sized for these counts."""
    holders = game.machines | game.drills | game.labs | game.boilers | game.generators | game.pumps | game.chests
    for what, kinds, most in (
        ("machines and chests", holders, MAX_SIMULATED_MACHINES),
        ("inserters", game.inserters, MAX_SIMULATED_INSERTERS),
    ):
        if (count := sum(entity.name in kinds for entity in layout.entities)) > most:
            raise InputError(f"The factory has {count:,} {what}, and the simulator takes {most:,}. Give it in parts.")
