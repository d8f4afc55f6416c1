import json
from dataclasses import replace

import pytest

from layoutkit import (
    Charge,
    Direction,
    Entity,
    Factory,
    InputError,
    Layout,
    Wire,
    load_game,
    read_blueprint,
    walking_order,
)
from layoutkit_mcp.steps import batches, work_of

mcp = pytest.importorskip("mcp")
builder = pytest.importorskip("layoutkit_mcp.builder")

pytestmark = pytest.mark.anyio

GAME = load_game("base-2.0")
NORTH, EAST, SOUTH, WEST = Direction
LAYOUT = Layout(
    (
        *(Entity("transport-belt", x, y, direction=EAST) for x in range(60) for y in (0, 8)),
        Entity("underground-belt", 60, 0, direction=EAST, tunnel="input"),
        Entity("underground-belt", 63, 0, direction=EAST, tunnel="output"),
        Entity("long-handed-inserter", 30, 2, direction=NORTH),
        Entity("assembling-machine-2", 29, 3, 3, 3, recipe="iron-gear-wheel"),
        Entity("inserter", 32, 4, direction=WEST),
        Entity("stone-furnace", 33, 3, 2, 2, recipe="iron-plate"),
        Entity("pump", 40, 3, 2, 1, direction=WEST),
    )
)
FACTORY = Factory(blueprint="", starter=[Charge(item="coal", amount=4.5, x=34, y=4)])
ORIGIN = (-20, 100)


class Map:
    """The stand-in's world, which outlives each connection as a game does."""

    def __init__(self, path, stand_in):
        self.path, self._stand_in = path, stand_in
        path.write_text("{}", encoding="utf-8")

    @property
    def state(self):
        return json.loads(self.path.read_text(encoding="utf-8"))

    def change(self, **fields):
        self.path.write_text(json.dumps(self.state | fields), encoding="utf-8")

    @property
    def layout(self):
        return read_blueprint(json.dumps({"blueprint": {"entities": self.state["entities"], "version": 2 << 48}}), GAME)

    async def build(self, dry_run=False, work=None, craft=True):
        server, self.reports = mcp.Client(self._stand_in.make_server(self.path)), []
        work = work or work_of(FACTORY, LAYOUT, GAME, ORIGIN)
        return await builder.build(work, GAME, server, dry_run=dry_run, report=self.reports.append, craft=craft)

    def assert_complete(self):
        wanted = [replace(e, recipe=None) if e.name == "stone-furnace" else e for e in LAYOUT.shifted(*ORIGIN).entities]
        assert sorted(self.layout.entities, key=repr) == sorted(wanted, key=repr)
        assert [entity["holds"] for entity in self.state["entities"] if "holds" in entity] == [{"coal": 5}]


@pytest.fixture
def world(tmp_path, stand_in):
    return Map(tmp_path / "world.json", stand_in)


def test_batches_hold_at_most_a_hundred_steps_and_inserters_say_where_they_drop():
    belts = work_of(Factory(blueprint=""), Layout(LAYOUT.entities[:120]), GAME, (0, 0))
    steps = work_of(FACTORY, LAYOUT, GAME, (10, 10)).steps

    assert [len(batch) for batch in batches(belts, range(120))] == [100, 20]
    assert steps[-1].insert == {"coal": 5}
    long_handed = next(step for step in steps if step.item == "long-handed-inserter")
    assert long_handed.model_dump(exclude_none=True) == {
        "item": "long-handed-inserter", "x": 40.5, "y": 12.5, "drop_to": {"x": 40.5, "y": 14.5}
    }  # fmt: skip


@pytest.mark.parametrize(
    "layout",
    [
        Layout((Entity("chemical-plant", 0, 0, 3, 3, mirror=True),)),
        Layout((Entity("inserter", 0, 0, filters=("coal",)),)),
        Layout((Entity("splitter", 0, 0, 2, 1, output_priority="left"),)),
        Layout((Entity("pump", 0, 0, 1, 2), Entity("storage-tank", 0, 2, 3, 3)), (Wire(0, 1, "red"),)),
    ],
)
def test_what_the_server_cannot_set_is_refused(layout):
    with pytest.raises(InputError, match="cannot build"):
        work_of(FACTORY, layout, GAME, (0, 0))


def test_modules_are_left_to_be_put_in_by_hand():
    layout = Layout((Entity("beacon", 0, 0, 3, 3, modules=("speed-module",) * 2),))

    assert "2 speed-module" in work_of(Factory(blueprint=""), layout, GAME, (0, 0)).by_hand[0]


async def test_it_scans_rehearses_and_builds_and_a_second_run_places_nothing(world):
    world.change(character=[10, 104], terrain={"0,100": "iron-ore"})  # where the assembler goes

    outcome = await world.build()

    assert (outcome.status, outcome.standing, outcome.placed) == ("built", 127, 127)
    calls = world.state["calls"]
    assert (
        calls.index("scan_area") < calls.index("dry_run") < calls.index("build_plan") < calls.index("export_blueprint")
    )
    assert outcome.by_hand == []
    world.assert_complete()
    again = await world.build()
    assert (again.status, again.placed) == ("built", 0)


async def test_a_job_that_fails_midway_is_reported_and_resumed(world):
    world.change(short={"transport-belt": 105})

    outcome = await world.build()

    assert outcome.status == "failed"
    assert 105 <= outcome.standing == len(world.state["entities"]) < 127
    assert "no transport-belt is left" in str(outcome)
    world.change(short={})
    resumed = await world.build()
    assert (resumed.status, resumed.placed) == ("built", 127 - outcome.standing)
    world.assert_complete()


async def test_resuming_finishes_a_step_that_placed_its_entity_and_then_failed(world):
    world.change(short={"coal": 0})
    assert "no coal to insert" in str(await world.build())

    world.change(short={})

    assert (await world.build()).status == "built"
    world.assert_complete()


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ({"terrain": {"35,108": "~"}}, "water is in the way at (35, 108)"),
        ({"terrain": {"40,108": "R"}}, "transport-belt at (39, 108)"),  # only the dry run can see this
        ({"locked": ["iron-gear-wheel"]}, "iron-gear-wheel is locked"),
        (
            {"entities": [{"name": "transport-belt", "position": {"x": 0.5, "y": 100.5}, "direction": 12}]},
            "a belt moving west",
        ),
    ],
)
async def test_nothing_is_built_while_anything_is_in_the_way(world, trouble, words):
    world.change(**trouble)

    outcome = await world.build()

    assert outcome.status == "blocked"
    assert words in str(outcome)
    assert "build_plan" not in world.state["calls"]


async def test_a_dry_run_builds_nothing(world):
    assert (await world.build(dry_run=True)).status == "ready"
    assert world.state["entities"] == []


def work_for(*entities):
    return work_of(Factory(blueprint=""), Layout(entities), GAME, (0, 0))


async def test_an_assembler_with_a_fluid_is_turned_and_a_second_run_turns_one_that_was_left(world):
    work = work_for(Entity("pipe", 3, 1), Entity("assembling-machine-2", 0, 0, 3, 3, EAST, recipe="processing-unit"))

    assert (await world.build(work=work)).status == "built"
    machine, pipe = world.state["entities"]
    assert machine["direction"] == 4

    world.change(entities=[machine | {"direction": 0}, pipe])
    assert (await world.build(work=work)).status == "built"
    assert world.state["entities"] == [machine, pipe]


async def test_an_offshore_pump_is_placed_before_its_pipe(world, stand_in):
    pipe, pump = Entity("pipe", 0, 0), Entity("offshore-pump", 1, 0, direction=EAST)
    naive = stand_in.World({})
    assert [naive.place(stand_in.Step(item=e.name, x=e.x, y=0, direction=4))[0] for e in (pipe, pump)] == [True, False]

    assert (await world.build(work=work_for(pipe, pump))).status == "built"


async def test_a_dense_build_does_not_wall_the_character_in(world, stand_in):
    machines = [Entity("assembling-machine-2", x, y, 3, 3) for x in range(0, 27, 3) for y in range(0, 27, 3)]
    del machines[10]  # a yard, where the character stands
    naive = stand_in.World({"character": [4, 4]})
    steps = [stand_in.Step(item=e.name, x=e.centre[0], y=e.centre[1]) for e in walking_order(machines)]
    assert (False, "couldn't get in range: got stuck") in map(naive.place, steps)

    world.change(character=[4, 4])
    assert (await world.build(work=work_for(*machines))).status == "built"
    assert stand_in.World(world.state).walk((-5, -5), 1)


async def test_a_tree_that_ore_hides_blocks_the_build_even_beside_the_character(world):
    world.change(terrain={"0,100": "iron-ore"}, on_ore=[[0, 100]], character=[0, 101])

    outcome = await world.build()

    assert (outcome.status, world.state["entities"]) == ("blocked", [])
    assert "blocked by tree-01" in str(outcome)


async def test_a_dry_run_counts_what_is_lacking_over_all_batches(world):
    world.change(short={"transport-belt": 105, "coal": 0})  # enough belts for either batch

    outcome = await world.build(dry_run=True)

    assert (outcome.status, outcome.lacking) == ("short", {"transport-belt": 15, "coal": 5})
    assert "lacks 15 transport-belt, 5 coal" in str(outcome)


async def test_what_is_lacking_is_crafted_unless_that_is_forbidden(world):
    world.change(short={"inserter": 0}, craftable=["inserter"])

    assert ((await world.build(craft=False)).status, world.state["entities"]) == ("short", [])
    assert (await world.build()).status == "built"


@pytest.mark.parametrize("call", ["scan_area", "dry_run", "build_plan", "job_wait"])
async def test_a_notice_of_a_rollback_is_told_and_does_not_hide_the_reply(world, call):
    world.change(rollback=call)

    assert (await world.build(work=work_for(Entity("pipe", 0, 0)))).status == "built"
    assert any("rolled back" in report for report in world.reports)


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("inserter", {"direction": 4}, "faces east, not west"),
        ("assembling-machine-2", {"recipe": "pipe"}, "has the recipe pipe, not iron-gear-wheel"),
        ("underground-belt", {"type": "input"}, "is an input, not an output"),
    ],
)
async def test_a_building_of_the_right_name_but_set_wrongly_does_not_count_as_built(world, name, change, words):
    await world.build()
    world.change(entities=[entity | change if entity["name"] == name else entity for entity in world.state["entities"]])

    outcome = await world.build()

    assert outcome.status == "blocked"
    assert words in str(outcome)
