"""How full everything is: all slots, then all tracks, then all segments."""

import numpy as np

from layoutkit.verify.sim.running import Floats, Running
from layoutkit.verify.sim.state import CHEST, FUEL, PRODUCT, SPACING


def levels_of(run: Running) -> Floats:
    return np.concatenate([run.rows["slots"]["count"], run.rows["tracks"]["count"], run.rows["segments"]["level"]])


def room_of(run: Running) -> tuple[Floats, Floats]:
    """How far each buffer can rise, and how far fall, before the factory behaves differently."""
    rows, levels = run.rows, levels_of(run)
    tops = np.concatenate([_slot_sizes(run), rows["tracks"]["length"] // SPACING, rows["segments"]["volume"]])
    floors = levels / 16  # the last of a stock is left to run out by itself
    for valve in rows["valves"][rows["valves"]["share"] > 0]:
        number, threshold = len(tops) - len(rows["segments"]) + valve["watched"], valve["constant"] / valve["share"]
        if levels[number] < threshold:
            tops[number] = min(tops[number], threshold)
        else:
            floors[number] = max(floors[number], threshold)
    return np.maximum(tops - levels, 0), levels - floors


def _slot_sizes(run: Running) -> Floats:
    slots = run.rows["slots"]
    holders = run.rows["holders"][slots["holder"]]
    stacks = np.array([item.stack_size for item in run.topology.game.items.values()])[slots["item"]]
    stacks_used = np.bincount(slots["holder"], np.ceil(slots["count"] / stacks) * (1 - slots["endless"]))[
        slots["holder"]
    ]
    in_chest = slots["count"] + (holders["stacks"] - stacks_used) * stacks
    return np.select(
        [(slots["endless"] == 1) | (slots["role"] == FUEL), holders["kind"] == CHEST, slots["role"] == PRODUCT],
        [0, in_chest, np.minimum(slots["limit"], slots["capacity"])],
        slots["capacity"],
    )


def shift_levels(run: Running, changes: Floats) -> None:
    """Add to the buffers, or take from them. Items come and go whole, at the front of a lane's queue."""
    slots, tracks, segments = run.rows["slots"], run.rows["tracks"], run.rows["segments"]
    slots["count"] += np.trunc(changes[: len(slots)])
    segments["level"] += changes[len(slots) + len(tracks) :]
    whole = np.trunc(changes[len(slots) :][: len(tracks)]).astype(np.int64)
    for number in np.flatnonzero(whole).tolist():
        load = run.load_of(number)
        added = [(0, int(tracks["only"][number]), load[-1][2] if load else 1)] * whole[number]
        run.set_load(number, added + load[max(-whole[number], 0) :])
    run.wake_all()
