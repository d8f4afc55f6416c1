"""Whatever is thrown together gets a verdict."""

import random

import pytest

from layoutkit.blueprint.write import write_blueprint
from layoutkit.game.load import load_game
from layoutkit.model.factory import Factory, Port
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Condition, Entity, Layout, Wire
from layoutkit.verify.check import check_factory

COMMON = (
    ["transport-belt"] * 9 + ["inserter", "pipe"] * 4 + ["underground-belt", "pipe-to-ground", "splitter", "pump"] * 2
)
ITEMS = ["coal", "iron-plate", "iron-ore", "water"]
RECIPES = ["iron-gear-wheel", "plastic-bar", "coal-liquefaction", "concrete", "kovarex-enrichment-process", None]


def jumble(game, seed):
    chance = random.Random(seed)
    rare = [sorted(kinds) for kinds in (game.machines, game.drills, game.poles, game.inserters, game.entities)]
    entities, taken = [], set()
    for _ in range(chance.randint(1, 90)):
        kind = game.entities[chance.choice(COMMON if chance.random() < 0.7 else chance.choice(rare))]
        direction = chance.choice(list(Direction))
        size = (kind.height, kind.width) if direction % 2 else (kind.width, kind.height)
        entity = Entity(
            kind.name,
            chance.randrange(9),
            chance.randrange(9),
            *size,
            direction,
            recipe=chance.choice(RECIPES),
            tunnel=chance.choice(["input", "output"]) if kind.type == "underground-belt" else None,
            filters=("coal",) * (chance.random() < 0.1),
            condition=Condition("water", ">", 50) if kind.type == "pump" else None,
        )
        if taken.isdisjoint(entity.tiles()) or chance.random() < 0.05:
            entities.append(entity)
            taken.update(entity.tiles())
    wires = [Wire(*chance.choices(range(len(entities)), k=2), chance.choice(["red", "copper"])) for _ in range(9)]
    ports = [Port(item=chance.choice(ITEMS), x=e.x, y=e.y, per_minute=9) for e in chance.choices(entities, k=2)]
    return Factory(
        game=game.name,
        blueprint=write_blueprint(Layout(tuple(entities), tuple(wires)), game),
        inputs=ports[:1] * (chance.random() < 0.3),
        outputs=ports[1:] * (chance.random() < 0.3),
    )


@pytest.mark.parametrize("seed", range(24))
def test_a_jumble_gets_the_same_verdict_each_time_with_its_faults_on_the_map(seed):
    factory = jumble(load_game("space-age-2.1" if seed % 3 == 0 else "base-2.0"), seed)
    verdict = check_factory(factory)

    assert verdict == check_factory(factory)
    assert all(-2 <= fault.x < 32 and -2 <= fault.y < 32 for fault in verdict.faults)
    assert all(rate >= 0 for rate in verdict.max_per_minute.values())
