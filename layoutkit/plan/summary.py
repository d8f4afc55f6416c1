"""What `print(plan)` says."""

from collections.abc import Mapping

from layoutkit.game.pack import Game
from layoutkit.model.factory import Factory
from layoutkit.model.ratios import Ratios
from layoutkit.model.simulation import Simulation
from layoutkit.model.text import escaped
from layoutkit.plan.wording import HOW_TO_PASTE, charge_lines, counted, port_lines, rates, research_lines


def plan_summary(
    factory: Factory,
    game: Game,
    *,
    targets: Mapping[str, float],
    size: tuple[int, int],
    bill: Mapping[str, int],
    to_craft: Mapping[str, int],
    capacity_level: int,
    ratios: Ratios,
    simulation: Simulation,
) -> str:
    width, height = size
    machines = {name: count for name, count in bill.items() if name in game.machines}
    delivered = {item: simulation.delivered_per_minute[item] for item in targets}
    fed = " with the inputs kept full" if factory.inputs else ""
    mining = factory.mining_productivity if factory.site else 0
    sections = {
        "Size": [f"{width} x {height} = {width * height:,} tiles"],
        "Machines": [counted(machines)] if machines else [],
        "Needs": research_lines(capacity_level, factory.recipe_productivity, ratios.machines, mining),
        "Feed": port_lines(factory.inputs),
        "Start with": charge_lines(factory.starter),
        "Take": port_lines(factory.outputs),
        "To craft": [counted(to_craft)] if to_craft else [],
        "Simulated": [f"{rates(delivered)}{fed}, after a warm-up of {round(simulation.warmup_seconds):,} s"],
        "Note": [*ratios.notes, *([HOW_TO_PASTE] if factory.site else [])],
    }
    rows = (
        f"  {'' if place else title + ':':<12}{line}"
        for title, lines in sections.items()
        for place, line in enumerate(lines)
    )
    return escaped("\n".join([f"Factory for {rates(targets)}", *rows]))
