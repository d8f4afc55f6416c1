"""What a plan tells its user: in the blueprint, and in the summary."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace

from layoutkit.game.grades import names_a_quality
from layoutkit.game.pack import Game
from layoutkit.game.quality import plain
from layoutkit.game.spoiling import hatching, perishables
from layoutkit.model.base import BaseReport
from layoutkit.model.factory import Charge, Draft, HeatPort, Port, Tiling
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.model.quantity import figure, wattage
from layoutkit.model.ratios import GENERATING, Ratios, rate_text
from layoutkit.spec import FactorySpec

HOW_TO_PASTE = "The whole blueprint snaps into place with the cursor just south-east of map position (0, 0)."
_MOST_LISTED = 6  # places of one item
_MOST_STARTED = 24  # machines; no marker shows these
_MOST_NAMED = 3  # items in a title


def labelled(draft: Draft, spec: FactorySpec) -> Layout:
    """The game cuts a description short. The ports come last, since their markers also show them."""
    crafted, mining = (
        {plain(e.recipe) for e in draft.layout.entities if e.recipe},
        spec.mining_productivity if spec.site else 0,
    )
    catalogue = spec.catalogue
    needs = research_lines(
        catalogue.capacity_level, catalogue.belt_stack, spec.production.recipe_productivity, crafted, mining
    )
    lines = [
        *(f"Needs {line}." for line in needs),
        *(f"Start with {line}" for line in charge_lines(draft.starter)),
        *outage_lines(draft.starter, spec.game),
        *egg_lines(draft.inputs, spec.ratios, spec.game),
        *(f"Feed {line}" for line in heat_lines(draft.heat_ports)),
        *dependence_lines(draft.outputs),
        *tiling_lines(spec.tiling),
        *([HOW_TO_PASTE] if spec.on_map else []),
        *spec.ratios.notes,
        "Tiles are map coordinates." if spec.on_map else _corner(draft.layout),
        *(f"Feed {line}" for line in port_lines(port for port in draft.inputs if not port.joins)),
        *(f"Take {line}" for line in port_lines(port for port in draft.outputs if not port.joins and not spec.mall)),
    ]
    return replace(
        draft.layout,
        label=mall_title(spec.mall.stock) if spec.mall else rates(spec.production.targets),
        description="\n".join(lines),
        icons=(spec.ratios.machines[GENERATING].machine,) if spec.load_watts else tuple(spec.production.targets),
        on_map=spec.on_map,
    )


def research_lines(
    capacity_level: int, belt_stack: int, recipes: Mapping[str, float], crafted: Container[str], mining: float
) -> list[str]:
    """The research without which the factory falls short of its rate."""
    bonuses = {recipe: bonus for recipe, bonus in recipes.items() if recipe in crafted} | {"mining": mining}
    return [
        *([f"inserter capacity bonus {capacity_level}"] if capacity_level else []),
        *([f"belt stack size {belt_stack}"] if belt_stack > 1 else []),
        *(f"{name} productivity +{figure(100 * bonus)}%" for name, bonus in bonuses.items() if bonus),
    ]


def _corner(layout: Layout) -> str:
    left, top, _, _ = layout.bounds
    return (
        f"The north-west corner is tile ({left}, {top})." if left or top else "Tiles count from the north-west corner."
    )


def rates(per_minute: Mapping[str, float]) -> str:
    return ", ".join(rate_text(item, rate) for item, rate in per_minute.items())


def mall_title(stock: Mapping[str, int]) -> str:
    return f"Mall of {len(stock)} items" if len(stock) > _MOST_NAMED else f"Mall of {', '.join(stock)}"


def port_lines(ports: Iterable[Port]) -> list[str]:
    """The qualities of an item that promise no rate are told together."""
    by_item: dict[str, list[Port]] = {}
    leftovers: dict[Tile, list[Port]] = {}
    for port in (ports := list(ports)):
        is_leftover = port.per_minute == 0 and names_a_quality(other.item for other in ports)
        (leftovers.setdefault((port.x, port.y), []) if is_leftover else by_item.setdefault(port.item, [])).append(port)
    rated = [
        f"{item} {figure(sum(port.per_minute or 0 for port in group))}/min "
        + (f"({min(fresh):.0%} fresh) " if (fresh := [p.freshness for p in group if p.freshness is not None]) else "")
        + (f"in piles of {pile} at " if (pile := max(port.pile for port in group)) > 1 else "at ")
        + _some([f"({port.x}, {port.y})" + (f" {port.lane} lane" if port.lane else "") for port in group])
        for item, group in by_item.items()
    ]
    return rated + [f"left-over {_some(_folded([p.item for p in own]))} at {tile}" for tile, own in leftovers.items()]


def _folded(items: Sequence[str]) -> list[str]:
    """With one name for an item that is there in several qualities."""
    counts = Counter(map(plain, items))
    return list(dict.fromkeys(f"{plain(i)} of several qualities" if counts[plain(i)] > 1 else i for i in items))


def heat_lines(ports: Iterable[HeatPort]) -> list[str]:
    return [f"heat {wattage(p.watts or 0)} at ({p.x}, {p.y}), at {p.degrees:g} degrees or more" for p in ports]


def port_places(ports: Iterable[Port]) -> list[str]:
    tiles: dict[str, dict[str, None]] = {}
    for port in ports:
        tiles.setdefault(port.item, {})[f"({port.x}, {port.y})"] = None
    return [f"{item} at {_some(list(places))}" for item, places in tiles.items()]


def base_lines(base: BaseReport | None) -> list[str]:
    if base is None:
        return []
    changes = [
        f"{item} {figure(base.before.get(item, 0))}/min before and {figure(base.after.get(item, 0))}/min after"
        for item in base.before | base.after
    ]
    power = [f"Power comes by the pole at {base.wires[0][1]}."] if base.wires else []
    return [
        *(["Simulated with it, its own outputs get " + ", ".join(changes) + "."] if changes else []),
        *power,
        *base.notes,
    ]


def dependence_lines(outputs: Iterable[Port]) -> list[str]:
    """What slows or stops when an output backs up."""
    needy: dict[tuple[str, ...], dict[str, None]] = {}
    for port in outputs:
        needy.setdefault(port.needs_taken, {})[port.item] = None
    return [
        f"Keep taking {_some(_folded(needed))}, or {_some(list(items))} will stall."
        for needed, items in needy.items()
        if needed
    ]


def tiling_lines(tiling: Tiling | None) -> list[str]:
    if tiling is None:
        return []
    if tiling.copies == 1:
        return ["One copy takes all that these belts carry. Allow a faster belt, or lower the rate, to chain more."]
    offset = f"({tiling.dx}, {tiling.dy})"
    return [f"Up to {tiling.copies} copies chain, each {offset} from the last. Feed the first, and take from the last."]


def charge_lines(charges: Iterable[Charge]) -> list[str]:
    places: dict[tuple[str, float], list[str]] = {}
    for charge in charges:
        places.setdefault((charge.item, charge.amount), []).append(f"({charge.x}, {charge.y})")
    return [f"{figure(amount)} {item} in {_some(tiles, _MOST_STARTED)}" for (item, amount), tiles in places.items()]


def outage_lines(charges: Iterable[Charge], game: Game) -> list[str]:
    """What a factory whose starter spoils cannot get over."""
    if not perishables(game, (charge.item for charge in charges)):
        return []
    return ["Put that in once power and inputs are there. If they fail, it needs a starter again."]


def egg_lines(inputs: Iterable[Port], ratios: Ratios, game: Game) -> list[str]:
    eggs = [game.items[egg] for egg in hatching(game, ratios.perishables)]
    fed = [egg.name for egg in eggs if any(port.item == egg.name for port in inputs)]
    return [
        *(f"If power or an input fails, {egg.name} hatches after {egg.spoil_minutes:g} min." for egg in eggs),
        *(f"Feed {egg} last, evenly and at no more than its rate." for egg in fed),
        *["Spare eggs are destroyed, and so is blocked output."] * bool(eggs),
    ]


def roughly(amount: float) -> str:
    return f"{float(f'{amount:.3g}'):,.0f}"


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in Counter(counts).most_common())


def _some(places: list[str], most: int = _MOST_LISTED) -> str:
    more = len(places) - most
    return ", ".join(places[:most]) + (f" and {more} more" if more > 0 else "")
