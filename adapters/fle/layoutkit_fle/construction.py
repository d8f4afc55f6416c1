"""One call's worth of building: the plant for what cannot be made by hand, the factory, and its warm-up."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from layoutkit import Entity, Factory, InputError, Layout, Plan, Wire, read_blueprint
from layoutkit_fle.builder import Builder, Job
from layoutkit_fle.character import Character
from layoutkit_fle.materials import shopping
from layoutkit_fle.planning import live_plan
from layoutkit_fle.report import BuildError, BuildReport
from layoutkit_fle.session import OutOfTime, Session
from layoutkit_fle.survey import Scene

_PLANT_MINUTES, _PLANT_RATES = 10, (10, 40)  # a temporary plant aims at this time, within these rates
_PLANT_PATIENCE = 20  # minutes without a product
_STEADY_SHARE = 0.95  # of the planned rate
_STEADY_SECONDS = 120  # of each of two windows, so that the second comes after the starter fuel is gone
_STEADY_ITEMS = 10
_PATIENCE_SECONDS = 1200  # on top of twice the simulated warm-up
_TICKS = 60

Reading = tuple[int, Counter[str]]
"""A tick, and all that was made by then."""


@dataclass
class Plant:
    """A small factory for one material, such as plastic, which is taken down once the character holds enough."""

    item: str
    goal: int
    plan: Plan | None = None
    idle_minutes: int = 0
    supplied: bool = False


@dataclass
class WarmUp:
    readings: list[Reading] = field(default_factory=list)
    per_minute: dict[str, float] = field(default_factory=dict)


def job_for(session: Session, factory: Factory) -> Job:
    jobs = session.memory(Job)
    if factory.blueprint not in jobs:
        if factory.game != session.game.name:
            raise InputError(f"The plan is for {factory.game}, but FLE runs {session.game.name}. Plan it again.")
        jobs[factory.blueprint] = Job(_unmarked(read_blueprint(factory.blueprint, session.game)), factory.starter)
    return jobs[factory.blueprint]


def _unmarked(layout: Layout) -> Layout:
    """Without the combinators that label ports for a player."""
    kept = [index for index, entity in enumerate(layout.entities) if not entity.marker]
    place = {old: new for new, old in enumerate(kept)}
    wires = tuple(Wire(place[w.a], place[w.b], w.colour) for w in layout.wires if w.a in place and w.b in place)
    return Layout(tuple(layout.entities[index] for index in kept), wires)


def construct(session: Session, factory: Factory, *, warm_up: bool = True) -> BuildReport:
    job = job_for(session, factory)
    builder, rates = Builder(session, job), _promised_rates(factory) if warm_up else {}
    try:
        _run_plants(session, builder, factory.blueprint)
        builder.check_ground()
        if builder.missing():
            session.memory(WarmUp).pop(factory.blueprint, None)
        builder.build()
        done, message = True, "All were read back."
        if rates:
            message += f" The factory makes {_listed(_warm_up(session, builder.character, factory, rates))} a minute."
    except OutOfTime as late:
        done, message = False, f"The step ran out while {late}. Make the same call again to carry on."
    warming = session.memory(WarmUp).get(factory.blueprint, WarmUp())
    total = len(job.layout.entities)
    standing = total - sum(entity not in job.lifted for entity in builder.missing())
    return BuildReport(done, message, standing, total, dict(job.camp.crafted), warming.per_minute)


def _run_plants(session: Session, builder: Builder, key: str) -> None:
    """They go before the factory, whose ground they may need."""
    plants = session.memory(Plant)
    while True:
        if key not in plants:
            builder.check_ground()
            stock = builder.character.stock()
            needs = shopping(session.game, builder.bill(), stock)
            if needs.unobtainable:
                raise BuildError(
                    f"The plan takes {_listed(needs.unobtainable)} more than the character holds or can make. "
                    "Get that first, or plan with other entities."
                )
            if not needs.manufactured:
                return
            item, count = next(iter(needs.manufactured.items()))
            plants[key] = Plant(item, stock[item] + count)
        _run_plant(session, plants[key])
        del plants[key]


def _run_plant(session: Session, plant: Plant) -> None:
    if plant.plan is None:
        rate = min(max(plant.goal / _PLANT_MINUTES, _PLANT_RATES[0]), _PLANT_RATES[1])
        plant.plan = live_plan(session, plant.item, rate, margin=0)
    builder = Builder(session, job_for(session, plant.plan))
    if not plant.supplied:
        builder.check_ground()
        builder.build()
        scene = session.surveyor.scene(job_for(session, plant.plan).area)
        _collect(builder.character, plant, _chests(scene, plant.plan, plant.item))
        plant.supplied = True
    builder.dismantle()
    del session.memory(Job)[plant.plan.blueprint]


def _chests(scene: Scene, plan: Plan, item: str) -> list[Entity]:
    return [scene.at[port.x, port.y] for port in plan.outputs if port.item == item]


def _collect(character: Character, plant: Plant, chests: list[Entity]) -> None:
    while True:
        got = sum(
            character.take(c, "inventory", plant.item, plant.goal - character.stock()[plant.item]) for c in chests
        )
        if character.stock()[plant.item] >= plant.goal:
            return
        plant.idle_minutes = 0 if got else plant.idle_minutes + 1
        if plant.idle_minutes > _PLANT_PATIENCE:
            plant.idle_minutes = 0
            raise BuildError(
                f"The first stage's plant at {chests[0].centre} makes no {plant.item}. Run check_factory()."
            )
        character.wait(60, f"making {plant.item} for the first stage")


def _promised_rates(factory: Factory) -> dict[str, float]:
    """None where the factory waits for the agent to bring its inputs or its power."""
    if factory.inputs or factory.site is None or factory.site.power != "steam":
        return {}
    if isinstance(factory, Plan):
        return dict(factory.targets)
    rates: dict[str, float] = {}
    for port in factory.outputs:
        if port.per_minute:
            rates[port.item] = rates.get(port.item, 0) + port.per_minute
    return rates


def _warm_up(session: Session, character: Character, factory: Factory, rates: Mapping[str, float]) -> dict[str, float]:
    """Waits until the game's statistics show the rates, as FLE starts to score the moment that a step ends."""
    warming = session.memory(WarmUp).setdefault(factory.blueprint, WarmUp())
    window = _TICKS * max(_STEADY_SECONDS, 60 * _STEADY_ITEMS / min(rates.values()))
    simulated = factory.simulation.warmup_seconds if isinstance(factory, Plan) else 0
    patience = 2 * window + _TICKS * (2 * simulated + _PATIENCE_SECONDS)
    while True:
        warming.readings.append(session.surveyor.production())
        windows = list(islice(_windows(warming.readings, window, rates), 2))
        warming.per_minute = windows[0] if windows else {}
        if len(windows) == 2 and all(read[item] >= _STEADY_SHARE * rates[item] for read in windows for item in rates):
            return warming.per_minute
        if (waited := warming.readings[-1][0] - warming.readings[0][0]) > patience:
            warming.readings.clear()
            raise BuildError(
                f"Everything stands, but after {waited / _TICKS / 60:.0f} minutes the factory makes "
                f"{_listed(warming.per_minute)} a minute, not {_listed(rates)}. "
                "Empty its chests and tanks if they are full, or run check_factory()."
            )
        character.wait(60, "the factory warmed up")


def _windows(readings: list[Reading], ticks: float, items: Iterable[str]) -> Iterator[dict[str, float]]:
    """The rates in one stretch of at least `ticks` after another, the latest first."""
    end, after = readings[-1]
    for start, before in reversed(readings):
        if end - start >= ticks:
            yield {item: (after[item] - before[item]) * 60 * _TICKS / (end - start) for item in items}
            end, after = start, before


def _listed(counts: Mapping[str, float]) -> str:
    return ", ".join(f"{round(count, 1):g} {item}" for item, count in counts.items())
