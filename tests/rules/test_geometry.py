from dataclasses import replace

import pytest

from layoutkit import Direction, Entity, load_game
from layoutkit.rules.geometry import drop_tile, fluid_openings, oriented_direction, oriented_entity, oriented_tile, part

GAME = load_game("space-age-2.0")


def test_a_part_turns_with_its_block():
    pump = Entity("pump", 0, 3, 1, 2, Direction.SOUTH)

    assert oriented_entity(pump, (3, 5), 1) == Entity("pump", 0, 0, 2, 1, Direction.WEST)
    assert oriented_entity(pump, (3, 5), 4) == Entity("pump", 2, 3, 1, 2, Direction.SOUTH, mirror=True)


@pytest.mark.parametrize("orientation", range(8))
@pytest.mark.parametrize("name", ["chemical-plant", "foundry", "boiler", "recycler"])
def test_openings_and_drops_follow_an_entity_that_is_turned_or_mirrored(name, orientation):
    kind = GAME.entities[name]
    upright, size = part(kind, (0, 0)), (kind.width, kind.height)

    turned = oriented_entity(upright, size, orientation)

    assert list(fluid_openings(turned, kind)) == [
        o._replace(
            entity=turned, tile=oriented_tile(o.tile, size, orientation), side=oriented_direction(o.side, orientation)
        )
        for o in fluid_openings(upright, kind)
    ]
    drop = drop_tile(upright, kind)
    assert drop_tile(turned, kind) == (drop and oriented_tile(drop, size, orientation))


def test_mirroring_swaps_the_inputs_of_a_chemical_plant():
    kind = GAME.entities["chemical-plant"]
    plant = part(kind, (0, 0))

    inputs = [[o.tile for o in fluid_openings(p, kind, "input")] for p in (plant, replace(plant, mirror=True))]

    assert inputs == [[(0, 0), (2, 0)], [(2, 0), (0, 0)]]
