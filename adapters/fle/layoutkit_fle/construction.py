"""One call's worth of building: the plant for what cannot be made by hand, the factory, and its warm-up."""

from dataclasses import dataclass

from layoutkit import Entity, Factory, InputError, Layout, Plan, Wire, read_blueprint
from layoutkit_fle.builder import Builder, BuildJob
from layoutkit_fle.character import Character
from layoutkit_fle.materials import shopping
from layoutkit_fle.planning import live_plan
from layoutkit_fle.report import BuildError, BuildReport, listed
from layoutkit_fle.session import OutOfTime, Session
from layoutkit_fle.speed import server_speed
from layoutkit_fle.survey import MapScene
from layoutkit_fle.tunnels import ExitError
from layoutkit_fle.warmup import WarmUp, promised_rates

_PLANT_MINUTES, _PLANT_RATES = 10, (10, 40)  # a temporary plant aims at this time, within these rates
_PLANT_PATIENCE = 20  # minutes without a product


@dataclass
class Plant:
    """A small factory for one material, such as plastic, which is taken down once the character holds enough."""

    item: str
    goal: int
    plan: Plan | None = None
    idle_minutes: int = 0
    supplied: bool = False


def job_for(session: Session, factory: Factory) -> BuildJob:
    jobs = session.memory(BuildJob)
    if factory.blueprint not in jobs:
        if factory.game != session.game.name:
            raise InputError(f"The plan is for {factory.game}, but FLE runs {session.game.name}. Plan it again.")
        jobs[factory.blueprint] = BuildJob(
            _unmarked(read_blueprint(factory.blueprint, session.game)),
            factory.starter,
            factory.removed,
            (*((e.x, e.y) for e in factory.removed), *((port.x, port.y) for port in factory.inputs if port.joins)),
            factory.base.wires if factory.base else (),
        )
    return jobs[factory.blueprint]


def _unmarked(layout: Layout) -> Layout:
    """Without the combinators that label ports for a player."""
    kept = [index for index, entity in enumerate(layout.entities) if not entity.marker]
    place = {old: new for new, old in enumerate(kept)}
    wires = tuple(Wire(place[w.a], place[w.b], w.colour) for w in layout.wires if w.a in place and w.b in place)
    return Layout(tuple(layout.entities[index] for index in kept), wires)


def construct(session: Session, factory: Factory, *, warm_up: bool = True) -> BuildReport:
    job = job_for(session, factory)
    builder, warming = Builder(session, job), session.memory(WarmUp).setdefault(factory.blueprint, WarmUp())
    try:
        _run_plants(session, builder, factory.blueprint)
        builder.check_ground()
        if builder.missing():
            warming.readings.clear()
        builder.build()
        done, message = True, "All were read back."
        if warm_up and promised_rates(factory):
            warming.wait(session, builder.character, factory)
            message += f" The factory makes {listed(warming.per_minute)} a minute."
            if (speed := server_speed(session)) < 1:
                counted = listed({item: rate * speed for item, rate in warming.per_minute.items()})
                message += f" The server runs at {speed:.0%} of its set speed, so FLE counts about {counted}."
        message += _left_to_join(factory, job)
    except OutOfTime as late:
        done, message = False, f"The step ran out while {late}. Make the same call again to carry on."
    total = len(job.layout.entities)
    standing = total - sum(entity not in job.lifted for entity in builder.missing())
    return BuildReport(done, message, standing, total, dict(job.camp.crafted), warming.per_minute)


def _left_to_join(factory: Factory, job: BuildJob) -> str:
    """What the agent must bring to a factory that was planned on the map, and what was assumed of the base."""
    wants = []
    if factory.site:
        wants += [f"Feed {p.item} at ({p.x + 0.5}, {p.y + 0.5})." for p in factory.inputs if not p.joins]
    if factory.site and factory.site.power == "external" and job.layout.wires and not job.wires:
        wants.append(f"Bring power to the pole at {job.layout.entities[job.layout.wires[0].a].centre}.")
    return "".join(f" {want}" for want in (*wants, *(factory.base.notes if factory.base else ())))


def _run_plants(session: Session, builder: Builder, key: str) -> None:
    """They go before the factory, whose ground they may need."""
    plants = session.memory(Plant)
    while True:
        if key not in plants:
            builder.check_ground()
            stock = builder.character.stock()
            needs = shopping(session.game, builder.bill(), stock, session.surveyor.research().locked)
            if needs.unobtainable:
                raise BuildError(
                    f"The plan takes {listed(needs.unobtainable)} more than the character holds or can make. "
                    "Get or research that first, or plan with other entities."
                )
            if not needs.manufactured:
                return
            item, count = next(iter(needs.manufactured.items()))
            plants[key] = Plant(item, stock[item] + count)
        _run_plant(session, plants[key])
        del plants[key]


def _run_plant(session: Session, plant: Plant) -> None:
    try:
        _use_plant(session, plant)
    except ExitError:
        plant.plan = None
        _use_plant(session, plant)


def _use_plant(session: Session, plant: Plant) -> None:
    if plant.plan is None:
        rate = min(max(plant.goal / _PLANT_MINUTES, _PLANT_RATES[0]), _PLANT_RATES[1])
        plant.plan = live_plan(session, plant.item, rate, margin=0, speed=1)
    builder = Builder(session, job_for(session, plant.plan))
    if not plant.supplied:
        builder.check_ground()
        builder.build()
        scene = session.surveyor.scene(job_for(session, plant.plan).area)
        _collect(builder.character, plant, _chests(scene, plant.plan, plant.item))
        plant.supplied = True
    builder.dismantle()
    del session.memory(BuildJob)[plant.plan.blueprint]


def _chests(scene: MapScene, plan: Plan, item: str) -> list[Entity]:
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
