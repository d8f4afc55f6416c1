"""What `print(plan)` says."""

import re
import textwrap
from collections.abc import Mapping
from statistics import fmean

from layoutkit.game.cost import priced
from layoutkit.game.pack import Game
from layoutkit.game.quality import plain
from layoutkit.model.activity import Activity
from layoutkit.model.factory import Factory
from layoutkit.model.quantity import wattage
from layoutkit.model.ratios import HEATING, Ratios
from layoutkit.model.simulation import Simulation, chest_table, duration
from layoutkit.model.text import escaped
from layoutkit.plan.wording import (
    HOW_TO_PASTE,
    base_lines,
    charge_lines,
    counted,
    dependence_lines,
    egg_lines,
    heat_lines,
    mall_title,
    outage_lines,
    port_lines,
    rates,
    research_lines,
    roughly,
    tiling_lines,
)

_COLUMNS, _INDENT = 80, 14
_LONG_WARMUP = 300  # seconds
_MOST, _SAMPLES = 0.9, 4  # of the rate, and the samples over which it is read
# The spaces at which no line breaks: within a tile, between a count and its name, and before a rate or a unit.
_BINDING = re.compile(r"(?<=\d,) (?=-?\d+\))|(?<=\d) (?=[A-Za-z])| (?=[\d,.]+/min)")
_NO_BREAK = "\N{NO-BREAK SPACE}"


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
    activity: Activity,
) -> str:
    width, height = size
    plant = {step.machine for step in ratios.machines.values()} if simulation.load else ()
    machines = {name: count for name, count in bill.items() if plain(name) in game.machines or name in plant}
    delivered = {item: simulation.delivered_per_minute[item] for item in targets if not simulation.load}
    fed = " with the inputs kept full" if factory.inputs else ""
    mining = factory.mining_productivity if factory.site else 0
    sections = {
        "Size": [f"{width} x {height} = {width * height:,} tiles"],
        "Machines": [counted(machines)] if machines else [],
        "Power": _power_lines(activity, simulation),
        "Heat": _heat_lines(bill, game) if ratios.heating else [],
        "Build cost": [_build_cost(bill, game)],
        "Needs": research_lines(
            capacity_level, factory.belt_stack or 1, factory.recipe_productivity, {*map(plain, ratios.machines)}, mining
        ),
        "Remove": [f"{e.name} at ({e.x}, {e.y}), where a splitter goes" for e in factory.removed],
        "Taps": port_lines(port for port in factory.inputs if port.joins),
        "Feed": [*port_lines(port for port in factory.inputs if not port.joins), *heat_lines(factory.heat_ports)],
        "Start with": [*charge_lines(factory.starter), *outage_lines(factory.starter, game)],
        "Eggs": egg_lines(factory.inputs, ratios, game),
        "Take": port_lines(port for port in factory.outputs if not port.joins),
        "Joins": port_lines(port for port in factory.outputs if port.joins),
        "Outputs": dependence_lines(factory.outputs),
        "Tiling": tiling_lines(factory.tiling),
        "To craft": [counted(to_craft)] if to_craft else [],
        "Simulated": [
            f"{simulation.load}{',' * bool(fed)}{fed}"
            if simulation.load
            else f"{rates(delivered)}{fed}, after a warm-up of {duration(simulation.warmup_seconds)}"
        ],
        "Base": base_lines(factory.base),
        "Warm-up": _warmup_lines(factory, game, targets, ratios, simulation),
        "Note": [*ratios.notes, *([HOW_TO_PASTE] if factory.on_map else [])],
    }
    if simulation.chests:
        sections |= _mall_sections(factory, simulation)
        chests = textwrap.indent(chest_table(simulation), "  ")
        return "\n".join([_wrapped("", mall_title(factory.stock), 0), *titled(sections), "", chests])
    return "\n".join([_wrapped("Factory for", rates(targets), len("Factory for ")), *titled(sections)])


def _mall_sections(factory: Factory, simulation: Simulation) -> dict[str, list[str]]:
    """In place of those about rates."""
    slowest = max(simulation.chests, key=lambda chest: chest.refills or 0)
    fills = f"every chest is full after {duration(simulation.warmup_seconds)} with the inputs kept full"
    refills = f"any one refills within {duration(slowest.refills or 0)}"
    return {
        "Feed": [*port_lines(factory.inputs), "It takes about that while it fills, and nothing once it is full."],
        "Take": [],
        "Simulated": [f"from empty, {fills}, and {refills}"],
    }


def titled(sections: Mapping[str, list[str]]) -> list[str]:
    return [
        _wrapped("" if place else f"  {title}:", line, _INDENT)
        for title, lines in sections.items()
        for place, line in enumerate(lines)
    ]


def _wrapped(title: str, text: str, indent: int) -> str:
    return textwrap.fill(
        _BINDING.sub(_NO_BREAK, escaped(text)),
        _COLUMNS,
        initial_indent=title.ljust(indent),
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    ).replace(_NO_BREAK, " ")


def _power_lines(activity: Activity, simulation: Simulation) -> list[str]:
    """Of every electric entity. Where the factory has engines, the simulator has counted what they gave."""
    draws = activity.draws
    if not draws.most:
        return []
    if simulation.load:
        return [f"it draws {wattage(draws.mean)} of what it generates"]
    mean = simulation.generated_watts or draws.mean
    own = [f"from its own engines, which can give {wattage(activity.generates.most)}"] * bool(activity.generates.most)
    return [f"{wattage(mean)} at the simulated rate, {wattage(draws.most)} with everything busy", *own]


def _heat_lines(bill: Mapping[str, int], game: Game) -> list[str]:
    built = ((game.items[plain(name)].places, count) for name, count in bill.items())
    kinds = [(game.entities[entity], count) for entity, count in built if entity]
    sources = {kind.name: count for kind, count in kinds if kind.name in game.reactors}
    watts = sum(kind.heating_watts * count for kind, count in kinds)
    return [f"{wattage(watts)} against freezing, from {counted(sources) or 'its port'}"]


def _build_cost(bill: Mapping[str, int], game: Game) -> str:
    costs = priced(game, bill)
    rest = {name: count for name, count in bill.items() if name not in costs}
    basis = " at normal quality" * any(plain(name) != name for name in costs)
    return f"about {roughly(sum(costs.values()))} raw resources{basis}, for {sum(bill.values()):,} items" + (
        f"; not counted: {counted(rest)}" if rest else ""
    )


def _warmup_lines(
    factory: Factory, game: Game, targets: Mapping[str, float], ratios: Ratios, simulation: Simulation
) -> list[str]:
    """What a player sees during a long warm-up, and why it is long."""
    if simulation.warmup_seconds < _LONG_WARMUP or simulation.chests:
        return []
    if simulation.load:
        heats = HEATING in ratios.machines
        return ["The heat exchangers boil only once the reactors and all heat pipes have warmed up."] * heats
    if any(game.recipes[name].set_as for name in ratios.machines) and factory.outputs:
        return [
            "Nothing lands until a whole rocket has been built and launched, and its parts must fill their belts first."
        ]
    cause = (
        "Belts and machines start empty. Until they have filled, the first machines on a belt take more than their "
        "share, and the last ones wait."
    )
    fuel = ratios.heating and ratios.heating.fuel
    if ratios.heating:
        cause = f"Everything starts frozen, and thaws as the heat pipes warm. {cause}"
    looped = sorted(
        {
            c.item
            for c in factory.starter
            if c.item != fuel and any(c.item in s.products for s in ratios.machines.values())
        }
    )
    if looped:
        cause += f" The {' and '.join(looped)} that you start with must also multiply until it fills its loop."
    return [" ".join([*_milestones(targets, simulation), cause])]


def _milestones(targets: Mapping[str, float], simulation: Simulation) -> list[str]:
    """When the slowest product first comes, and when it has come at most of its rate for a few samples."""
    history = simulation.history
    shares = [min(sample.per_minute.get(item, 0) / rate for item, rate in targets.items()) for sample in history]
    first = next((n for n, share in enumerate(shares) if share), None)
    if first is None:
        return []
    most = next((n for n in range(first, len(shares)) if fmean(shares[n : n + _SAMPLES]) >= _MOST), None)
    sentence = f"Output starts within {duration(history[first].seconds)}"
    if most is not None and first < most and history[most].seconds < _MOST * simulation.warmup_seconds:
        sentence += f", and reaches {_MOST:.0%} of the rate after about {duration(history[most].seconds)}"
    return [sentence + "."]
