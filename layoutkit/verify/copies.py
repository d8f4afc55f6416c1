"""A factory of copies that share only their power runs as one of them does."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.factory import Charge, Factory, Port
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.model.simulation import Simulation
from layoutkit.verify.source import read_layout
from layoutkit.verify.stand_in import game_of

_Placed = TypeVar("_Placed", Port, Charge)


def copies_simulated(
    whole: Factory, layout: Layout, one: Factory, simulation: Simulation, control: Control
) -> Simulation | None:
    """The `simulation` of `one`, for all of `whole`, whose blueprint holds `layout`.

    None unless that is just copies of `one` in a row, out of each other's reach, and further poles.
    """
    game, count = game_of(whole), len(whole.outputs or whole.inputs) // len(one.outputs or one.inputs)
    unit = read_layout(one, game, control)
    if count < 2 or len(layout.entities) < count * len(unit.entities):
        return None
    first, origin, size = layout.entities[0], unit.entities[0], len(unit.entities)
    shifts = [(each.x - origin.x, each.y - origin.y) for each in layout.entities[: count * size : size]]
    pitch = layout.entities[size].x - first.x, layout.entities[size].y - first.y
    is_apart = any(step - side >= _longest_reach(game) for step, side in zip(pitch, unit.size, strict=True))
    if not is_apart or shifts != [(shifts[0][0] + n * pitch[0], shifts[0][1] + n * pitch[1]) for n in range(count)]:
        return None
    copies = (layout.entities[n * size : (n + 1) * size] == unit.shifted(*at).entities for n, at in enumerate(shifts))
    circuits = [wire for wire in unit.wires if wire.colour != "copper"]
    expected = Counter((w.a + n * size, w.b + n * size, w.colour) for w in circuits for n in range(count))
    is_same = (
        all(copies)
        and all(entity.name in game.poles for entity in layout.entities[count * size :])
        and Counter((w.a, w.b, w.colour) for w in layout.wires if w.colour != "copper") == expected
        and whole.starter == _moved(one.starter, shifts)
        and (whole.inputs, whole.outputs) == (_moved(one.inputs, shifts), _moved(one.outputs, shifts))
    )
    return _multiplied(simulation, shifts) if is_same else None


def _longest_reach(game: Game) -> float:
    tunnels = (kind.max_distance for kinds in (game.belts, game.pipes) for kind in kinds.values())
    return max((*tunnels, *(beacon.supply_distance for beacon in game.beacons.values())))


def _moved(things: Sequence[_Placed], shifts: Sequence[Tile]) -> tuple[_Placed, ...]:
    return tuple(each.model_copy(update={"x": each.x + dx, "y": each.y + dy}) for dx, dy in shifts for each in things)


def _multiplied(simulation: Simulation, shifts: Sequence[Tile]) -> Simulation:
    def in_all(rates: dict[str, float]) -> dict[str, float]:
        return {item: float(f"{rate * len(shifts):.5g}") for item, rate in rates.items()}

    machines = (m.model_copy(update={"x": m.x + dx, "y": m.y + dy}) for dx, dy in shifts for m in simulation.machines)
    return simulation.model_copy(
        update={
            "produced_per_minute": in_all(simulation.produced_per_minute),
            "delivered_per_minute": in_all(simulation.delivered_per_minute),
            "consumed_per_minute": in_all(simulation.consumed_per_minute),
            "spoiled_per_minute": in_all(simulation.spoiled_per_minute),
            "inputs": _moved(simulation.inputs, shifts),
            "outputs": _moved(simulation.outputs, shifts),
            "machines": tuple(machines),
            "history": tuple(s.model_copy(update={"per_minute": in_all(s.per_minute)}) for s in simulation.history),
            "notes": (*simulation.notes, f"It is {len(shifts)} like districts that share only power. One was run."),
        }
    )
