"""Replaying published runs of the real game, and playtests, in the simulator."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from layoutkit.blueprint.read import read_blueprint, read_page
from layoutkit.game.load import load_game
from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Charge, Factory, Port
from layoutkit.model.files import read_json, validated
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout, Side
from layoutkit.model.site import Patch, Site
from layoutkit.playtest.replay import simulate_ticks
from layoutkit.playtest.result import Playtest
from layoutkit.verify.sim.simulator import Simulator
from layoutkit.verify.simulate import simulate_layout
from layoutkit.verify.source import stated_factories
from layoutkit.verify.stand_in import game_of

Case = dict[str, Any]
TOLERANCE = 0.05
_FUEL, _ORE, _POLE = "coal", "iron-ore", "substation"  # what the rigs are run on; their sources leave it open
_RIG_SECONDS = 600
_TIMED_TICKS = 1300


@dataclass(frozen=True, slots=True)
class Comparison:
    case: str
    kind: str
    figure: str
    measured: float
    simulated: float
    scale: float  # the planned rate of a factory, or else the measured figure
    binding: bool = True  # False for figures from version 1.1, which are only a guide

    @property
    def error(self) -> float:
        return (self.simulated - self.measured) / (self.scale or 1)


def read_cases(data: Path) -> list[Case]:
    """`data` is a playtest's JSON, or a folder of those and of measurements, or the one above it."""
    folder = data / "measured" if (data / "measured").is_dir() else data
    paths = sorted(folder.glob("*.json")) if folder.is_dir() else [data]
    cases = [case for path in paths for case in _cases_in(path)]
    if not cases:
        raise InputError(f"{folder} holds no runs of the game. Give the folder of measurements, or a playtest's JSON.")
    return cases


def _cases_in(path: Path) -> list[Case]:
    match read_json(path):
        case {"kind": "playtest"} as saved:
            played = validated(Playtest, saved, str(path))
            factory = stated_factories(played.factory)[0]
            counts = Counter(entity.name for entity in read_blueprint(factory.blueprint, game_of(factory)).entities)
            played = played.model_copy(update={"factory": factory})
            return [{"id": path.stem, "kind": "playtest", "playtest": played, "entity_counts": counts}]
        case {"cases": list(cases)}:
            return [case for case in cases if isinstance(case, dict) and "measured" in case]
    return []


def set_up(case: Case) -> tuple[Factory, Layout, Game]:
    if case["kind"] == "playtest":
        played = case["playtest"].factory
        return played, read_blueprint(played.blueprint, game_of(played)), game_of(played)
    game = load_game("space-age-2.0" if case["space_age"] else "base-2.0")
    hands = case["research"]["hand_size"]
    factory = Factory(
        game=game.name,
        blueprint=case["blueprint"] or "",
        inputs=tuple(map(_port, case["feeds"])),
        outputs=tuple(map(_port, case["drains"])),
        hand_sizes={
            name: hands["stack" if kind.waits_for_full_hand else "bulk" if kind.bulk else "regular"]
            for name, kind in game.inserters.items()
        },
        belt_stack=case["research"].get("belt_stack_size"),
        recipe_productivity=case["research"]["recipe_productivity"],
    )
    if case["blueprint"]:
        return factory, read_blueprint(case["blueprint"], game), game
    return _set_up_rig(factory, read_page({"entities": case["entities"], "version": 2 << 48}, game), game)


def _port(end: Case) -> Port:
    x, y = end["tile"]
    return Port(item=end["item"], x=x, y=y, lane="left" if end["mode"] == "belt-left-lane" else None)


def _set_up_rig(factory: Factory, layout: Layout, game: Game) -> tuple[Factory, Layout, Game]:
    """Give it power, fuel and ore."""
    left, top, _, bottom = layout.bounds
    burners = [e for e in layout.entities if game.entities[e.name].energy.source == "burner"]
    site = Site(area=layout.bounds, resources=(Patch(name=_ORE, rects=(layout.bounds,)),), power="external")
    starter = tuple(Charge(item=_FUEL, amount=game.items[_FUEL].stack_size, x=e.x, y=e.y) for e in burners)
    pole = Entity(_POLE, left - 2, (top + bottom) // 2, 2, 2)
    powered = replace(layout, entities=(*layout.entities, pole))
    return factory.model_copy(update={"site": site, "starter": starter}), powered, game


def replay(case: Case) -> Iterator[Comparison]:
    factory, layout, game = set_up(case)
    name, kind, measured = case["id"], case["kind"], case.get("measured", {})
    if kind == "playtest":
        played: Playtest = case["playtest"]
        delivered = simulate_ticks(factory, layout, game, played.warmup_ticks, played.measured_ticks).delivered
        for rate in played.outputs:
            figures = rate.measured, delivered.get(rate.item, 0), rate.promised or rate.measured
            yield Comparison(name, kind, rate.item, figures[0] / 60, figures[1] / 60, figures[2] / 60)
    elif kind == "factory":
        produced = simulate_layout(factory, layout, game).produced_per_minute
        for item, planned in case["planned_per_s"].items():
            yield Comparison(name, kind, item, measured["produced_per_s"][item], produced.get(item, 0) / 60, planned)
    elif kind == "timing":
        seen = _time(Simulator(factory, layout), layout, game)
        for figure, values in measured["other"].items():
            for place, value in enumerate(values if isinstance(values, list) else [values]):
                found = seen.get(figure, [])
                yield Comparison(name, kind, figure, value, found[place] if place < len(found) else -1, value)
    else:
        for item, rate in measured["delivered_per_s"].items():
            yield Comparison(name, kind, item, rate, _rig_rate(factory, layout, game, item), rate, case["grade"] != "C")


def _rig_rate(factory: Factory, layout: Layout, game: Game, item: str) -> float:
    """What the inserter moves a second. What runs past it on a belt does not count."""
    chests = {(e.x, e.y) for e in layout.entities if e.name in game.chests}
    counted = [port for port in factory.outputs if (port.x, port.y) in chests] or factory.outputs
    simulator = Simulator(factory, layout)
    simulator.advance(10)
    before = sum(simulator.delivered_at((port.x, port.y)).get(item, 0) for port in counted)
    simulator.advance(_RIG_SECONDS)
    return (sum(simulator.delivered_at((port.x, port.y)).get(item, 0) for port in counted) - before) / _RIG_SECONDS


def _time(simulator: Simulator, layout: Layout, game: Game) -> dict[str, list[float]]:
    """Everything that the timing rigs record, by the names that they use."""
    belts, arms = ([(e.x, e.y) for e in layout.entities if e.name in kinds] for kinds in (game.belts, game.inserters))
    if arms:
        return _time_arm(simulator, arms[0], game)
    if any(entity.name in game.drills for entity in layout.entities):
        return _time_drill(simulator, belts[0])
    simulator.advance(ticks=1)  # the rigs count from the tick on which the items are put on
    stops: dict[Side, float] = {}
    for tick in range(1, _TIMED_TICKS):
        simulator.advance(ticks=1)
        for side in ("left", "right"):
            if any(spot == 0 for spot, _ in simulator.lane(belts[-1], side)):
                stops.setdefault(side, tick)
    by_lane = {f"tick_{side}_item_stops": [tick] for side, tick in stops.items()}
    return by_lane | {"tick_front_item_stops": sorted(stops.values())}


def _time_arm(simulator: Simulator, arm: Tile, game: Game) -> dict[str, list[float]]:
    changes: list[float] = []
    for tick in range(1, _TIMED_TICKS):
        simulator.advance(ticks=1)
        if bool(simulator.contents(arm, "stock")) != len(changes) % 2:
            changes.append(tick)
    fuelled = max(len(changes[::2]) - 1, 1)  # it is built with the energy for its first swing
    joules = simulator.consumed.get(_FUEL, 0) * game.items[_FUEL].fuel_joules / fuelled
    return {"pickup_ticks": changes[::2], "drop_ticks": changes[1::2], "joules_per_item": [joules]}


def _time_drill(simulator: Simulator, belt: Tile) -> dict[str, list[float]]:
    landed: list[float] = []
    mined: list[float] = []
    for tick in range(1, _TIMED_TICKS):
        simulator.advance(ticks=1)
        landed += [tick] * (len(simulator.lane(belt, "left")) - len(landed))
        mined += [tick] * (int(simulator.produced.get(_ORE, 0)) - len(mined))
    positions = [float(spot) for spot, _ in simulator.lane(belt, "left")]
    return {"output_ticks": landed, "blocked_from_tick": mined[len(landed) :], "final_positions_256": positions}
