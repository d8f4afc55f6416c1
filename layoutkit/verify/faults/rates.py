"""What holds the rate down, and whether that is below the stated one."""

from collections.abc import Iterator

from layoutkit.model.factory import Factory
from layoutkit.model.quantity import figure, wattage
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.words import finding
from layoutkit.verify.flow.program import Flow, Limit
from layoutkit.verify.topology.read import Topology

ENOUGH = 1 - 1e-5  # of a stated rate; the rest is the solver's rounding


def bottleneck(flow: Flow, topology: Topology) -> Finding | None:
    """The group of like limits that the rate depends on most."""
    groups: dict[tuple[str, str], list[Limit]] = {}
    for limit in flow.limits:
        groups.setdefault((limit.kind, limit.subject), []).append(limit)
    if not groups:
        return None
    group = max(groups.values(), key=lambda limits: (limits[0].kind == "power", sum(limit.worth for limit in limits)))
    limit = group[0]
    entity = topology.layout.entities[topology.at[limit.tile]]
    rate, alike = figure(limit.per_minute), f" and {len(group) - 1} more" if len(group) > 1 else ""
    cause, remedy = {
        "lane": (f"this lane of {limit.subject}{alike}, full at {rate} a minute", "use faster belts or more lanes"),
        "mover": (f"this {entity.name}{alike}, at {rate} a minute", "add others or use a faster kind"),
        "worker": (f"this {entity.name}{alike}, never idle on {limit.subject}", "add others or speed them up"),
        "pipe": (f"this port for {limit.subject}{alike}, at {rate} a minute", "connect other ports too"),
        "power": ("power", "add boilers and steam engines, with fuel and water for them"),
        "heat": ("heat", "add reactors, side by side and with fuel"),
        "sun": ("the sun, and what is stored for the night", "add solar panels and accumulators"),
    }[limit.kind]
    return finding("bottleneck", entity, f"The limit is {cause}. For more, {remedy}.")


def states_rates(factory: Factory) -> bool:
    return any((*(port.per_minute for port in factory.outputs), *factory.made_in_place.values(), factory.load_watts))


def is_short(flow: Flow, factory: Factory) -> bool:
    return states_rates(factory) and flow.share < ENOUGH


def rate_faults(flow: Flow, factory: Factory, topology: Topology) -> Iterator[Finding]:
    if not is_short(flow, factory):
        return
    delivered = zip(factory.outputs, flow.delivered, strict=True)
    goals = [(port.item, port.per_minute, got, (port.x, port.y)) for port, got in delivered if port.per_minute]
    first = topology.layout.entities[0]
    goals += [(item, rate, flow.made.get(item, 0), (first.x, first.y)) for item, rate in factory.made_in_place.items()]
    if flow.watts < ENOUGH * factory.load_watts or not goals:
        tile = first.x, first.y
        shortfall = f"At most {wattage(flow.watts)} of the stated {wattage(factory.load_watts)} can be generated."
    else:
        item, wanted, got, tile = min(goals, key=lambda goal: goal[2] / (goal[1] or 1e-9))
        shortfall = f"At most {figure(got)} of the stated {figure(wanted)} {item} a minute can be delivered."
    if limit := bottleneck(flow, topology):
        yield finding("rate", (limit.x, limit.y), f"{shortfall} {limit.message}")
    elif factory.load_watts:
        yield finding("rate", tile, f"{shortfall} Add generators, and poles that reach them.")
    else:
        yield finding("rate", tile, f"{shortfall} A by-product or a loop cannot balance: give each product a way out.")
