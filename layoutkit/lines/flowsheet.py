"""A factory at the level of recipes: who takes and gives what, before there are whole machines."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count
from typing import Literal, NamedTuple

from layoutkit.game.effects import crafts_per_minute, machine_effects
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Machine
from layoutkit.game.rockets import LANDING_PAD
from layoutkit.model.ratios import Ratios, RecipeStep
from layoutkit.rules.throughput import InserterRate

TRICKLE = 1e-6  # the pace of a machine or port that is only there in reserve
RETURNED = -1000  # the branch of what an upcycling loop gives back, which is planned as if supplied
_STRAY_BEACONS = 3  # beacons are shared, so a machine may be reached by this many more than it asked for


class Channel(NamedTuple):
    """A stream of one item. Streams of the same item on different branches never meet."""

    item: str
    branch: int

    @property
    def supplied(self) -> bool:
        return self.branch in (0, RETURNED)


@dataclass(eq=False)
class Stage:
    """Machines of one recipe on the same channels. Rates are for one machine at full speed, fuel included."""

    step: RecipeStep
    machine: Machine
    load: float  # in machines at full speed
    takes: dict[Channel, float]
    gives: dict[Channel, float]
    rest: dict[str, float] = field(default_factory=dict)  # other products, which all leave on a mixed belt
    pace: float = 1  # the share of its load that it does at the target rates
    top_speed: float = 1  # with stray beacons
    least_speed: float = 1  # with the game's rounding of beacons, where the ratios leave that out
    section: int = 0
    spare: bool = False  # all that it makes has another source, so it should only use up what is left over
    reserve: bool = False  # should only make up what other sources leave short
    starter: dict[str, float] = field(default_factory=dict)
    waste: dict[str, float] = field(default_factory=dict)  # what spoils in it, and by-products that leave with that
    makes_fuel: bool = False  # it is in the chain of a fuel that spoils, so it is served first
    flat_out: float = 0  # where it breeds, and so never stops: the share of its time that each machine works
    meters: tuple[InserterRate, ...] = ()  # the inserters that hold it to its load

    @property
    def is_landing_pad(self) -> bool:
        return self.machine.type == LANDING_PAD

    @property
    def is_returning(self) -> bool:
        """Whether it lives on what an upcycling loop gives back."""
        return any(channel.branch == RETURNED for channel in self.takes)

    @property
    def has_joint_products(self) -> bool:
        """Whether one that backs up stops another. Some of a supplied ingredient coming back is none."""
        returned = {channel.item for channel in self.takes if channel.supplied}
        return sum(channel.item not in returned for channel in self.gives) > 1

    def feeds_itself(self, channel: Channel) -> bool:
        return self.gives.get(channel, 0) > self.takes.get(channel, 0) > 0

    def copy(self, load: float) -> "Stage":
        return replace(self, load=load, takes=dict(self.takes), gives=dict(self.gives))


@dataclass(frozen=True, slots=True)
class FactorySection:
    """Targets that share their machines. `ratios` size them, for the most that they may be asked for."""

    targets: dict[str, float]
    ratios: Ratios
    actual: Ratios  # at the target rates
    feeders: tuple["FactorySection", ...] = ()  # which make some of the inputs of `ratios`
    rests: dict[str, dict[str, float]] = field(default_factory=dict)  # by step: the products that `ratios` leaves out
    relieved: tuple[str, ...] = ()  # joint products whose excess needs a way out
    returning: tuple[str, ...] = ()  # the steps whose solids come back from recyclers


@dataclass(frozen=True, slots=True)
class FluidValve:
    """A pump between two nets. An overflow runs while its source is above a level, a top-up while its sink is below."""

    source: Channel
    sink: Channel
    per_minute: float
    kind: Literal["overflow", "top-up", "open"] = "overflow"
    pace: float = 1  # the share of `per_minute` that passes at the target rates


@dataclass
class Flowsheet:
    game: Game
    stages: list[Stage] = field(default_factory=list)
    wanted: dict[Channel, float] = field(default_factory=dict)
    surplus: dict[Channel, float] = field(default_factory=dict)
    passing: dict[str, float] = field(default_factory=dict)  # targets that are supplied as they are
    valves: list[FluidValve] = field(default_factory=list)
    unchecked: set[int] = field(default_factory=set)  # sections that may run above their plan at another's cost
    _branches: Iterator[int] = field(default_factory=lambda: count(1))

    def branch(self, item: str) -> Channel:
        return Channel(item, next(self._branches))

    def is_fluid(self, channel: Channel) -> bool:
        return self.game.items[channel.item].fluid

    def spoils(self, channel: Channel) -> bool:
        return self.game.items[channel.item].spoils

    def is_live_fuel(self, channel: Channel) -> bool:
        """Whether it is made here, spoils, and is burnt."""
        burnt = any(channel.item in stage.step.fuel for stage in self.users(channel))
        return burnt and self.spoils(channel) and not channel.supplied

    def solids(self, channels: dict[Channel, float]) -> dict[Channel, float]:
        """Those that need an inserter."""
        items = self.game.items
        return {c: rate for c, rate in channels.items() if not (items[c.item].fluid or items[c.item].stays)}

    def filters(self, stage: Stage, channel: Channel) -> tuple[str, ...]:
        """For an inserter that takes this product from the stage."""
        return (channel.item,) if stage.rest or stage.waste or len(self.solids(stage.gives)) > 1 else ()

    def channels(self) -> list[Channel]:
        return list(dict.fromkeys(channel for stage in self.stages for channel in (*stage.takes, *stage.gives)))

    def makers(self, channel: Channel) -> list[Stage]:
        return [stage for stage in self.stages if channel in stage.gives]

    def users(self, channel: Channel) -> list[Stage]:
        return [stage for stage in self.stages if channel in stage.takes]

    def leaving(self, channel: Channel) -> float:
        return self.wanted.get(channel) or self.surplus.get(channel, 0)


def taken(stages: list[Stage], channel: Channel) -> float:
    return sum(stage.load * stage.takes[channel] for stage in stages)


def given(stages: list[Stage], channel: Channel) -> float:
    return sum(stage.load * stage.gives[channel] for stage in stages)


def draw_flowsheet(game: Game, sections: list[FactorySection], *, circuits: bool) -> Flowsheet:
    """Sections have only their supplied inputs in common."""
    sheet = Flowsheet(game)
    for number, section in enumerate(sections):
        for item, channel in _add_section(sheet, number, section, circuits).items():
            sheet.wanted[channel] = section.targets[item]
        if len(sections) > 1 and len(section.targets) == 1:
            sheet.unchecked.add(number)
    return sheet


def stage_of(game: Game, ratios: Ratios, step: RecipeStep) -> Stage:
    """The step alone, as if it were supplied with everything."""
    return Stage(
        step,
        game.machines[step.machine],
        float(step.count),
        takes={Channel(item, 0): float(step.taken(item)) for item in (*step.ingredients, *step.fuel)},
        gives={Channel(item, 0): float(rate) for item, rate in step.products.items()},
        top_speed=_top_speed(game, ratios, step),
        least_speed=_least_speed(game, step),
    )


def _add_section(sheet: Flowsheet, number: int, section: FactorySection, circuits: bool) -> dict[str, Channel]:
    """Gives the channel of each target that the section makes."""
    ratios, actual = section.ratios, section.actual
    counts = {name: step.count for name, step in actual.machines.items()}
    fed: dict[str, Channel] = {}
    for feeder in section.feeders:
        fed |= _add_section(sheet, number, feeder, circuits)
    stages = [
        replace(
            stage_of(sheet.game, ratios, step), rest=section.rests.get(name, {}), pace=_pace(counts, name, step.count)
        )
        for name, step in ratios.machines.items()
    ]
    sources = [channel.item for stage in stages for channel in stage.gives]
    made = {item: sheet.branch(item) for item in dict.fromkeys(sources)}
    # A port keeps its belt or pipe full, which would block a by-product. Only a valve can hold the port back.
    crowded_out = [item for item in made if item in ratios.inputs and not (circuits and sheet.is_fluid(made[item]))]
    for stage in stages:
        stage.section = number
        stage.spare = all(sources.count(channel.item) > 1 for channel in stage.gives)
        stage.gives = {made[channel.item]: rate for channel, rate in stage.gives.items()}
        source = fed | made | {item: fed[item] for item in stage.step.fuel if item in fed}
        stage.takes = {c if c.item in crowded_out else source.get(c.item, c): r for c, r in stage.takes.items()}
    for name, stage in zip(ratios.machines, stages, strict=True):
        if name in section.returning:
            solids = sheet.solids(stage.takes)
            stage.takes = {Channel(c.item, RETURNED) if c in solids else c: rate for c, rate in stage.takes.items()}
        if section.returning and section.targets.keys() & stage.step.products:
            stage.spare = False  # none of a loop's crafters stands in for another
    sheet.stages += stages
    for item, rate in ratios.surplus.items():
        if item in made:
            sheet.surplus[made[item]] = float(rate) * _pace(actual.surplus, item, rate)
    for item, channel in made.items():
        if item in crowded_out:
            sheet.surplus[channel] = sum(given([maker], channel) * maker.pace for maker in sheet.makers(channel))
        elif item in ratios.inputs:
            rate = ratios.inputs[item]
            sheet.valves.append(
                FluidValve(Channel(item, 0), channel, float(rate), "top-up", _pace(actual.inputs, item, rate))
            )
    sheet.passing |= {item: rate for item, rate in section.targets.items() if item in ratios.inputs}
    _charge_loops(sheet.game, stages, set(ratios.inputs))
    return {item: made[item] for item in section.targets if item not in ratios.inputs}


def _pace(actual: Mapping[str, Fraction], name: str, sized: Fraction) -> float:
    return max(float(actual.get(name, 0) / sized), TRICKLE)


def _top_speed(game: Game, ratios: Ratios, step: RecipeStep) -> float:
    beacons = step.beacons or next((other.beacons for other in ratios.machines.values() if other.beacons), None)
    if not beacons:
        return 1
    asked = beacons.count if step.beacons else 0
    machine, recipe, kind = game.machines[step.machine], game.recipes[step.recipe], (beacons.name, beacons.modules)
    planned, top = (
        machine_effects(game, machine, recipe, step.modules, [kind] * number).speed
        for number in (asked, asked + _STRAY_BEACONS)
    )
    return max(1, float(top / planned))


def _least_speed(game: Game, step: RecipeStep) -> float:
    if not step.beacons:
        return 1
    machine, recipe = game.machines[step.machine], game.recipes[step.recipe]
    effects = machine_effects(
        game, machine, recipe, step.modules, [(step.beacons.name, step.beacons.modules)] * step.beacons.count
    )
    return min(1, float(crafts_per_minute(machine, recipe, effects) / step.crafts_per_minute))


def _charge_loops(game: Game, stages: list[Stage], supplied: set[str]) -> None:
    """Gives a starter charge to each stage that feeds itself, and to one stage of any other loop that cannot start."""
    for stage in stages:
        stage.starter = {c.item: _charge(game, stage, c.item) for c in stage.takes if stage.feeds_itself(c)}
    available, waiting = set(supplied), list(stages)

    def missing(stage: Stage) -> list[str]:
        return [c.item for c in stage.takes if c.item not in (*available, *stage.starter) and c.branch != RETURNED]

    while waiting:
        stage = next((stage for stage in waiting if not missing(stage)), waiting[0])
        stage.starter |= {item: _charge(game, stage, item) for item in missing(stage)}
        available |= {channel.item for channel in stage.gives}
        waiting.remove(stage)


def _charge(game: Game, stage: Stage, item: str) -> float:
    """Enough for two crafts, so that the second runs while the products of the first come round."""
    recipe = game.recipes[stage.step.recipe]
    amount = next((ingredient.amount for ingredient in recipe.ingredients if ingredient.item == item), 2)
    return 2 * amount if game.items[item].fluid else max(amount, min(2 * amount, game.items[item].stack_size))
