"""Every tool, through a real client and one server process."""

import base64
import io
import json
import subprocess
import sys
import threading

import pytest
from PIL import Image

import layoutkit
from layoutkit import Direction, Entity, Factory, InputError, Layout, Port
from layoutkit.blueprint.legacy import automatic_wires

mcp = pytest.importorskip("mcp")
anyio = pytest.importorskip("anyio")

from layoutkit_mcp import answers, server, store, tools  # noqa: E402

pytestmark = pytest.mark.anyio

GAME = layoutkit.load_game("base-2.0")
# The limit leaves room for compiling, on a first run.
CIRCUITS = {
    "target": "green circuit",
    "rate": "1/s",
    "inputs": ["iron-plate", "copper-plate"],
    "effort": "quick",
    "time_limit": 600,
}
WALL = {"grid": ["...#...", "...#..."], "nets": [{"item": "coal", "from": [0, 0, "east"], "to": [6, 0, "east"]}]}


@pytest.fixture(scope="module")
async def client(environment):
    command = mcp.StdioServerParameters(command=sys.executable, args=["-m", "layoutkit_mcp"], env=environment)
    async with mcp.Client(command) as client:
        yield client


@pytest.fixture(scope="module")
async def plan(client):
    return await answer(client, "plan_factory", **CIRCUITS)


async def answer(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    assert json.loads(result.content[-1].text) == result.structured_content
    assert len(result.content[-1].text) < 6000
    return result.structured_content


async def test_every_argument_is_typed_and_described(client):
    listed = (await client.list_tools()).tools

    assert {tool.name for tool in listed} == set(tools.TOOLS)
    for tool in listed:
        assert tool.description and tool.output_schema["properties"]
        for name, field in tool.input_schema["properties"].items():
            assert field.get("description") and field.keys() & {"type", "anyOf", "$ref"}, (tool.name, name)


async def test_the_tool_list_is_short(client):
    listed = (await client.list_tools()).tools

    assert len(json.dumps([tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in listed])) < 13_000


@pytest.mark.parametrize("tool", ["plan_factory", "calculate_ratios"])
async def test_every_request_field_is_accepted_and_either_listed_or_described(client, tool):
    schema = next(each.input_schema for each in (await client.list_tools()).tools if each.name == tool)
    described = (await answer(client, "describe", tool=tool))["arguments"]

    assert schema.get("additionalProperties", True)
    assert schema["properties"].keys() | described.keys() >= layoutkit.Request.model_fields.keys()
    assert tools.TOOLS[tool].arguments.model_fields.keys() >= layoutkit.Request.model_fields.keys()


async def test_a_field_is_described_in_full_on_demand(client):
    schema = (await answer(client, "describe", tool="plan_factory", field="recipes"))["json_schema"]

    assert schema["$defs"].keys() == {"RecipeChoice", "BeaconChoice"}


async def test_a_plan_is_summed_up_and_its_string_fetched_by_id(client, plan):
    blueprint = (await answer(client, "get_blueprint", id=plan["id"]))["blueprint"]
    ports = await answer(client, "get_blueprint", id=plan["id"], part="ports")

    assert plan["simulated_per_minute"]["electronic-circuit"] >= 59.7
    assert layoutkit.read_blueprint(blueprint, GAME).size == (plan["width"], plan["height"])
    assert (ports["inputs"], ports["outputs"]) == (plan["inputs"], plan["outputs"])
    assert plan["needs_per_minute"] == {"iron-plate": 60, "copper-plate": 90}
    verdict = await answer(client, "check_blueprint", id=plan["id"], simulate=True)
    assert verdict["ok"]
    assert verdict["simulated_per_minute"]["electronic-circuit"] >= 59.7


async def test_a_mall_states_its_stock_and_what_to_limit_by_hand(client, plan):
    mall = await answer(client, "plan_factory", id=plan["id"], mall={"pipe": 200, "inserter": 50, "splitter": 50})
    steps = await answer(client, "get_build_steps", id=mall["id"], origin=[0, 0])
    pipes = next(port for port in mall["outputs"] if port["item"] == "pipe")

    assert mall["stock"] == {"pipe": 200, "inserter": 50, "splitter": 50}
    assert 0 < mall["refill_seconds"] <= mall["warmup_seconds"]
    assert f"2 at ({pipes['x']}, {pipes['y']}); 1 in each of the others" in steps["by_hand"][0]
    assert (await answer(client, "check_blueprint", id=mall["id"], simulate=True))["ok"]


def assert_works(entities, plan, offset):
    """Poles that a character places wire themselves, as those of a blueprint from before 1.1 do."""
    layout = layoutkit.read_blueprint(json.dumps({"blueprint": {"entities": entities, "version": 2 << 48}}), GAME)
    wires = tuple(automatic_wires(layout.entities, GAME))
    inputs, outputs = (
        [Port(**port | {"x": port["x"] + offset[0], "y": port["y"] + offset[1]}) for port in plan[side]]
        for side in ("inputs", "outputs")
    )
    blueprint = layoutkit.write_blueprint(Layout(layout.entities, wires), GAME)
    verdict = layoutkit.check(Factory(blueprint=blueprint, inputs=inputs, outputs=outputs))
    assert verdict.faults == ()
    assert verdict.max_per_minute["electronic-circuit"] >= 60 - 1e-6


async def follow_steps(client, world, stand_in, **arguments):
    """Does as an agent is told to, and gives the pages."""
    pages = []
    while not pages or len(pages) < pages[0]["pages"]:
        pages.append(page := await answer(client, "get_build_steps", **arguments, page=len(pages) + 1))
        assert "walk_to" not in page or world.walk((page["walk_to"]["x"], page["walk_to"]["y"]), 0.5)
        steps = [stand_in.Step(**step) for step in page.get("steps", ())] or world.steps_of(**page["build_blueprint"])
        assert [world.place(step) for step in steps] == [(True, None)] * len(steps)
        for turn in page.get("rotate", ()):
            world.rotate(world.standing[turn["x"] // 1, turn["y"] // 1], turn["direction"])
    assert len(world.state["entities"]) == page["total_steps"]
    return pages


@pytest.mark.parametrize("compact", [False, True])
async def test_the_steps_run_as_they_are_and_give_a_working_factory(client, plan, stand_in, compact):
    world = stand_in.World({})

    pages = await follow_steps(client, world, stand_in, id=plan["id"], origin={"x": -6.5, "y": 30.5}, compact=compact)

    assert ("build_blueprint" in pages[0]) == compact
    assert min(world.standing)[0] >= -7
    assert_works(world.state["entities"], plan, pages[0]["offset"])


async def test_the_steps_say_which_machines_to_turn(client, stand_in):
    machines = (Entity("assembling-machine-2", 4 * way, 0, 3, 3, way, recipe="processing-unit") for way in Direction)
    blueprint = layoutkit.write_blueprint(Layout(tuple(machines)), GAME)
    world, checked = stand_in.World({}), await answer(client, "check_blueprint", blueprint=blueprint)

    await follow_steps(client, world, stand_in, id=checked["id"], origin=[0, 0])

    assert [world.standing[4 * way, 0]["direction"] for way in Direction] == [0, 4, 8, 12]


async def test_steps_are_never_given_without_a_place(client, plan):
    result = await client.call_tool("get_build_steps", {"id": plan["id"]})

    assert result.is_error and "`origin`" in result.content[0].text


async def test_an_id_stands_for_a_request_and_for_ports(client, plan):
    ratios = await answer(client, "calculate_ratios", id=plan["id"], rate=120)
    assert ratios["inputs"] == {"iron-plate": 120, "copper-plate": 180}
    again = await answer(client, "plan_factory", id=plan["id"], options={"belt": "transport-belt"})
    assert again["targets"] == plan["targets"] and "fast-transport-belt" not in again["bill"]

    port = plan["outputs"][0]
    net = {"item": port["item"], "from": plan["id"], "to": [70.5, 10.5, 4]}
    route = await answer(client, "route", area=[0, 0, 80, 60], plans={plan["id"]: [20, 20]}, nets=[net], method="astar")

    steps = (await answer(client, "get_build_steps", id=route["id"]))["steps"]
    offset = (await answer(client, "get_build_steps", id=plan["id"], origin=[20, 20]))["offset"]
    assert (port["x"] + offset[0] + 1.5, port["y"] + offset[1] + 0.5) in {(step["x"], step["y"]) for step in steps}


async def test_the_build_command_builds_a_working_factory(client, plan, stand_in, environment, tmp_path):
    plan_file, world_file = tmp_path / "plan.json", tmp_path / "world.json"
    plan_json = (await answer(client, "get_blueprint", id=plan["id"], part="json"))["plan_json"]
    plan_file.write_text(plan_json, encoding="utf-16")  # as PowerShell redirects it
    world_file.write_text("{}", encoding="utf-8")
    command = [sys.executable, "-m", "layoutkit_mcp", "build", plan_file, "--origin", "-7,30", "--json"]
    command += ["--", sys.executable, stand_in.__file__, world_file]

    run = subprocess.run(command, env=environment, capture_output=True, check=True)

    assert json.loads(run.stdout)["status"] == "built"
    assert_works(json.loads(world_file.read_bytes())["entities"], plan, (-7, 30))


async def test_a_scan_is_a_site_and_its_plan_is_built_where_it_was_planned(client, stand_in):
    terrain = {f"{x},{y}": "iron-ore" for x in range(100, 108) for y in range(-30, -22)} | {"112,-25": "R"}
    world = stand_in.World({"terrain": terrain})
    arguments = {"site": world.scan(115, -20, 20), "power": "external", "effort": "quick", "time_limit": 600}

    plan = await answer(client, "plan_factory", target="iron-plate", rate=30, **arguments)

    steps = [step for page in await follow_steps(client, world, stand_in, id=plan["id"]) for step in page["steps"]]
    assert "hides trees" in plan["notes"][-1]
    drills = [step for step in steps if step["item"] == "electric-mining-drill"]
    assert drills and all(98 < drill["x"] < 110 and -32 < drill["y"] < -20 for drill in drills)
    assert (await client.call_tool("get_build_steps", {"id": plan["id"], "origin": [0, 0]})).is_error


async def test_ratios_are_exact(client):
    ratios = await answer(client, "calculate_ratios", target="gears", rate=60, inputs='["iron-plate"]', fuel=None)

    assert ratios["machines"] == {"iron-gear-wheel": {"machine": "assembling-machine-2", "count": "2/3", "build": 1}}
    assert ratios["inputs"] == {"iron-plate": 120}


async def test_a_players_word_is_looked_up(client):
    found = await answer(client, "look_up", name="Red circuits")

    assert found["name"] == "advanced-circuit"
    assert found["recipes"][0]["ingredients"]["plastic-bar"] == 2
    assert "processing-unit" in found["used_in"]
    assert "oil-refinery" in (await answer(client, "look_up", name="refin"))["similar"]


async def test_a_route_becomes_steps_in_map_coordinates(client):
    route = await answer(client, "route", **WALL, time_limit=600)

    steps = (await answer(client, "get_build_steps", id=route["id"]))["steps"]

    assert (route["status"], route["cost"]) == ("optimal", 11)
    assert [step["underground_type"] for step in steps if "underground_type" in step] in (
        ["input", "output"], ["output", "input"]
    )  # fmt: skip
    assert {step["y"] for step in steps} == {0.5}
    assert (await answer(client, "route", **WALL, max_tunnel=0))["status"] == "infeasible"


async def test_a_faulty_blueprint_is_diagnosed_and_drawn(client):
    belts = [Entity("transport-belt", x, y, direction=Direction.EAST) for x in range(3) for y in (0, 6)]
    gears = Entity("assembling-machine-2", 0, 2, 3, 3, recipe="iron-gear-wheel")
    layout = Layout(
        (*belts, gears, Entity("inserter", 1, 1), Entity("inserter", 1, 5), Entity("small-electric-pole", 0, 1))
    )
    verdict = await answer(client, "check_blueprint", blueprint=layoutkit.write_blueprint(layout, GAME))

    picture = (await client.call_tool("render", {"id": verdict["id"]})).content[0]

    assert not verdict["ok"]
    assert [(fault["x"], fault["y"]) for fault in verdict["faults"]] == [(1, 5)]
    colours = Image.open(io.BytesIO(base64.b64decode(picture.data))).getcolors(2**24)
    assert (255, 59, 71) in {colour for _, colour in colours}


async def test_a_failed_simulation_is_a_fault(client):
    """The splitter sends all the iron past the machine, which no balance of flows can see."""
    east, south = Direction.EAST, Direction.SOUTH
    entities = (
        Entity("transport-belt", 0, 0, direction=east),
        Entity("splitter", 1, 0, 1, 2, east, output_priority="left"),
        *(Entity("transport-belt", 2, y, direction=east) for y in (0, 1)),
        Entity("inserter", 2, 2),
        Entity("assembling-machine-2", 1, 3, 3, 3, recipe="iron-gear-wheel"),
        Entity("inserter", 2, 6),
        Entity("transport-belt", 2, 7, direction=south),
        Entity("substation", 4, 3, 2, 2),
    )
    given = {
        "blueprint": layoutkit.write_blueprint(Layout(entities), GAME),
        "inputs": [{"item": "iron-plate", "x": 0, "y": 0}],
        "outputs": [
            {"item": "iron-plate", "x": 2, "y": 0},
            {"item": "iron-gear-wheel", "x": 2, "y": 7, "per_minute": 9},
        ],
    }
    assert (await answer(client, "check_blueprint", **given))["ok"]
    verdict = await answer(client, "check_blueprint", **given, simulate=True)

    assert not verdict["ok"]
    assert [fault["kind"] for fault in verdict["faults"]] == ["simulation"]


@pytest.mark.parametrize(
    ("tool", "arguments", "remedy"),
    [
        ("plan_factory", {"target": "electronic-circut", "rate": 60}, "electronic-circuit"),
        ("plan_factory", {"target": "gear", "rate": -1}, "above zero"),
        ("plan_factory", {"target": "gear", "rate": 60, "input": ["iron-plate"]}, "Did you mean inputs"),
        ("plan_factory", {"target": "gear", "rate": 60, "site": "...."}, "scan_area"),
        ("calculate_ratios", {"rate": 60}, "'target' is missing"),
        ("route", {"nets": WALL["nets"]}, "`scan`"),
        ("route", WALL | {"grid": ["...", ".."]}, "ragged"),
        ("check_blueprint", {"blueprint": "hello"}, "not a blueprint"),
        ("render", {}, "`id`"),
        ("get_blueprint", {"id": "plan-0"}, "Repeat the call"),
        ("get_build_steps", {"id": "plan-0", "origin": "here"}, "origin"),
        ("look_up", {"name": "iron-plaet"}, "iron-plate"),
        ("describe", {"tool": "route", "field": "avoyd"}, "avoid"),
        ("calculate_ratios", {"target": "gear", "rate": 6, "options": {"rate": 7}}, "Give it once"),
        ("calculate_ratios", {"target": "gear", "rate": 6, "options": ["seed"]}, "`describe`"),
        ("route", WALL | {"nets": [{"item": "coal", "from": [0, 0], "to": "plan-0"}]}, "not in `plans`"),
        ("plan", {}, "plan_factory"),
    ],
)
async def test_an_error_says_what_to_change(client, tool, arguments, remedy):
    result = await client.call_tool(tool, arguments)

    assert result.is_error
    assert remedy in result.content[0].text


async def test_a_long_call_reports_progress_lets_others_by_and_can_be_cancelled(client, plan):
    working, finished = anyio.Event(), []

    async def on_progress(seconds, total, message):
        working.set()

    async def plan_at_length():
        arguments = {"target": "utility-science-pack", "rate": 60, "effort": "thorough", "time_limit": 600}
        finished.append(await client.call_tool("plan_factory", arguments, progress_callback=on_progress))

    async with anyio.create_task_group() as group:
        group.start_soon(plan_at_length)
        await working.wait()
        assert (await answer(client, "look_up", name="coal"))["kind"] == "item"
        group.cancel_scope.cancel()

    assert finished == []
    assert (await answer(client, "plan_factory", **CIRCUITS))["id"] == plan["id"]


@pytest.mark.parametrize("patience", [0.01, 600])
async def test_the_work_stops_when_its_call_is_cancelled_or_overdue(monkeypatch, patience):
    started, stopped = threading.Event(), threading.Event()

    def work(arguments, call):
        started.set()
        call.control.cancel.wait()
        stopped.set()

    monkeypatch.setitem(tools.TOOLS, "look_up", tools.TOOLS["look_up"]._replace(run=work))
    monkeypatch.setattr(server, "_PATIENCE", patience)
    async with mcp.Client(server.make_server(store.Store())) as client, anyio.create_task_group() as group:
        group.start_soon(client.call_tool, "look_up", {"name": "coal"})
        await anyio.to_thread.run_sync(started.wait)
        if patience > 1:
            group.cancel_scope.cancel()

    assert stopped.wait(60)


def test_a_megabases_answer_is_short_and_counts_what_it_leaves_out():
    ports = [Port(item="iron-ore", x=0, y=y, per_minute=1800) for y in range(900)]
    sizes = {
        "id": "plan-1",
        "width": 900,
        "height": 900,
        "warmup_seconds": 1,
        "targets": {},
        "simulated_per_minute": {},
        "needs_per_minute": {},
    }

    short = answers.PlanAnswer(**sizes, inputs=ports, outputs=ports[:3], bill=dict.fromkeys(GAME.items, 9)).shortened()

    assert len(short.text()) < 6000
    assert len(short.inputs) + short.omitted["inputs"] == 900
    assert short.outputs == ports[:3]


def test_the_store_forgets_what_was_used_longest_ago():
    kept = store.Store()
    first, second = (kept.put("plan", store.StoredResult(Factory(blueprint=text))) for text in "ab")

    for number in range(store.MAX_ENTRIES):
        kept.get(first)
        kept.put("plan", store.StoredResult(Factory(blueprint=str(number))))

    with pytest.raises(InputError, match="Repeat the call"):
        kept.get(second)
    kept.put("plan", store.StoredResult(Factory(blueprint="0" * store.MAX_CHARACTERS)))
    with pytest.raises(InputError):
        kept.get(first)
