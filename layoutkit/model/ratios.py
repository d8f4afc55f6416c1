"""How many machines a request needs and what flows between them. Rates are exact, and per minute; power is in watts."""

import math
from collections.abc import Iterator
from fractions import Fraction

from pydantic import ConfigDict, Field, computed_field

from layoutkit.model.quantity import figure, wattage
from layoutkit.model.request import POWER
from layoutkit.model.scheme import Beacons
from layoutkit.model.text import table
from layoutkit.model.value import Value

HEATING, BOILING, GENERATING, STORING = "heat", "steam", "power", "storage"
"""What stands for the recipe in the steps of a power plant."""


class RecipeStep(Value):
    """The machines of one recipe. Rates and power are for one machine at full speed; `count` machines make the plan.

    An item that a recipe both takes and gives is in `ingredients` and in `products`, each in full.
    """

    model_config = ConfigDict(extra="ignore")  # a stored plan also holds the computed fields

    recipe: str
    machine: str
    count: Fraction
    modules: tuple[str, ...] = ()
    beacons: Beacons | None = None
    productivity: Fraction = Fraction(0)
    quality: str = "normal"  # that the recipe is set to
    quality_chance: Fraction = Fraction(0)  # that a craft rises above it
    crafts_per_minute: Fraction
    ingredients: dict[str, Fraction]
    products: dict[str, Fraction]
    fuel: dict[str, Fraction]
    working_watts: float  # electric, on top of the drain
    drain_watts: float

    @computed_field  # type: ignore[prop-decorator]
    @property
    def whole_count(self) -> int:
        return math.ceil(self.count)

    def taken(self, item: str) -> Fraction:
        """What one machine takes of an item, as ingredient and as fuel."""
        return self.ingredients.get(item, Fraction(0)) + self.fuel.get(item, 0)

    def net(self, item: str) -> Fraction:
        return self.products.get(item, Fraction(0)) - self.taken(item)


class ItemFlow(Value):
    """All that is made and supplied of an item. A fluid takes no belts."""

    per_minute: Fraction
    belts: Fraction | None = None
    lanes: int | None = None


class Heating(Value):
    """What keeps a factory from freezing. Belts, pipes and inserters depend on the layout, and are left out."""

    machine_watts: float
    tower: str
    tower_watts: float
    fuel: str
    fuel_per_minute: Fraction  # of one tower


class Ratios(Value):
    model_config = ConfigDict(extra="ignore")

    game: str
    planet: str = ""
    targets: dict[str, Fraction]
    machines: dict[str, RecipeStep]  # by recipe; outside loops, a producer comes before its consumers
    inputs: dict[str, Fraction]
    surplus: dict[str, Fraction]
    destroyed: dict[str, Fraction] = Field(default_factory=dict)  # left over, and ground down by some of `machines`
    belt: str
    belt_stack: int = 1
    flows: dict[str, ItemFlow]
    perishables: tuple[str, ...] = ()  # those of `flows` that spoil; the rates leave out what is lost to that
    heating: Heating | None = None
    notes: tuple[str, ...] = ()  # what the player must see to

    @computed_field  # type: ignore[prop-decorator]
    @property
    def machine_count(self) -> int:
        return sum(step.whole_count for step in self.machines.values())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def watts(self) -> float:
        """The mean electric power of the machines. Beacons and inserters depend on the layout, and are left out."""
        return sum(s.working_watts * s.count + s.drain_watts * s.whole_count for s in self.machines.values())

    def __str__(self) -> str:
        machines = [
            (name, step.machine, figure(step.count), str(step.whole_count), _equipment(step))
            for name, step in self.machines.items()
        ]
        flows = [row for item in self.flows for row in self._rows(item)]
        summary = [
            f"{title}: {', '.join(rate_text(item, rate) for item, rate in rates.items())}"
            for title, rates in (
                ("Makes", self.targets),
                ("Needs", self.inputs),
                ("Surplus", self.surplus),
                ("Destroys", self.destroyed),
            )
            if rates
        ]
        belts = self.belt + (f", in piles of {self.belt_stack}" if self.belt_stack > 1 else "")
        if POWER not in self.targets:
            summary.append(f"Machines: {self.machine_count:,}, drawing {figure(self.watts / 1e6)} MW. Belts: {belts}.")
        elif any(flow.belts for flow in self.flows.values()):
            summary.append(f"Belts: {belts}.")
        return "\n\n".join(
            [
                "\n".join([*summary, *self.notes]),
                table(("Recipe", "Machine", "Exact", "Build", ""), machines, (2, 3)),
                *([table(("Item", "", "Per minute", "Belts", "Lanes"), flows, (2, 3, 4))] if flows else []),
            ]
        )

    def _rows(self, item: str) -> Iterator[tuple[str, str, str, str, str]]:
        """What enters or leaves, under its label. Where more of the item moves inside, the whole flow follows."""
        flow = self.flows[item]
        roles = (("input", self.inputs), ("target", self.targets), ("surplus", self.surplus))
        rates = {role: items[item] for role, items in roles if item in items}
        if flow.per_minute not in rates.values():
            rates["in all" if rates else ""] = flow.per_minute
        for label, rate in rates.items():
            belts = (flow.belts or 0) * rate / flow.per_minute
            yield item, label, figure(rate), figure(belts) if belts else "", str(math.ceil(2 * belts) or "")


def rate_text(item: str, rate: float | Fraction) -> str:
    return f"{item} {wattage(float(rate))}" if item == POWER else f"{item} {figure(rate)}/min"


def _equipment(step: RecipeStep) -> str:
    def counted(modules: tuple[str, ...]) -> str:
        return ", ".join(f"{modules.count(module)} {module}" for module in dict.fromkeys(modules))

    beacons = f"{step.beacons.count} beacons with {counted(step.beacons.modules)}" if step.beacons else ""
    return "; ".join(filter(None, (counted(step.modules), beacons)))
