"""The simulator, run over the same ticks as the game."""

from dataclasses import dataclass

from layoutkit.game.pack import Game
from layoutkit.model.control import UNWATCHED, Control
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Layout
from layoutkit.playtest.rig import watched
from layoutkit.verify.sim.running import Floats, Running

TICKS_PER_MINUTE = 3600


@dataclass(frozen=True, slots=True)
class SimulatedRun:
    """Rates are per minute. Machines go by their place in the layout."""

    delivered: dict[str, float]
    made: dict[str, float]
    fed: dict[str, float]
    recipes: dict[int, str]
    crafts: dict[int, float]  # with those that productivity adds
    working: dict[int, float]  # the share of the time


def simulate_ticks(
    factory: Factory, layout: Layout, game: Game, warmup: int, measured: int, control: Control = UNWATCHED
) -> SimulatedRun:
    run = Running(factory, layout, game, control)

    def totals_at(tick: int) -> tuple[Floats, Floats]:
        while run.tick < tick:
            control.check()
            run.advance(min(run.tick + TICKS_PER_MINUTE, tick))
        return run.rows["slots"]["total"].copy(), run.time_spent()[0]

    before, after = totals_at(warmup), totals_at(warmup + measured)
    rates, shares = (after[0] - before[0]) * TICKS_PER_MINUTE / measured, (after[1] - before[1]) / measured
    tables = run.tables
    holders = {index: tables.holder_of[index] for index in watched(layout, game) if index in tables.holder_of}
    jobs = {index: run.rows["holders"]["job"][n] for index, n in holders.items() if tables.holders[n].end_job}
    crafts = {}
    for index, job in jobs.items():
        recipe = game.recipes.get(tables.job_names[job])
        if recipe and recipe.products and layout.entities[index].name in game.machines:
            product = recipe.products[0]
            slots = (s for s in tables.slots_of(holders[index]) if run.produces[s])
            made = sum(rates[s] for s in slots if run.names[run.rows["slots"]["item"][s]] == product.item)
            crafts[index] = float(made) / (product.amount * product.probability)
    return SimulatedRun(
        delivered=run.by_item(rates, run.delivers),
        made=run.by_item(rates, run.produces),
        fed=run.by_item(rates, run.supplies),
        recipes={index: tables.job_names[job] for index, job in jobs.items()},
        crafts=crafts,
        working={index: float(shares[holders[index]]) for index in jobs},
    )
