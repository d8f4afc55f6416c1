"""A base that grows through factorio-mcp's stand-in. What stands there is then simulated, with no word from a plan."""

import json
import subprocess
import sys

import pytest

import layoutkit
from layoutkit import Charge, Control, Factory, InputError, Simulator, Site
from layoutkit_mcp import store, tools
from layoutkit_mcp.steps import work_of

mcp = pytest.importorskip("mcp")
builder = pytest.importorskip("layoutkit_mcp.builder")
extension = pytest.importorskip("layoutkit_mcp.extension")

pytestmark = pytest.mark.anyio

GAME = layoutkit.load_game("base-2.0")
EARLY = {
    "iron-plate", "copper-plate", "iron-gear-wheel", "copper-cable", "electronic-circuit", "automation-science-pack",
    "transport-belt", "underground-belt", "splitter", "inserter", "long-handed-inserter", "small-electric-pole",
    "pipe", "pipe-to-ground", "offshore-pump", "boiler", "steam-engine", "electric-mining-drill", "stone-furnace",
    "assembling-machine-1", "iron-chest",
}  # fmt: skip
PATCHES = {"iron-ore": (-38, -30, -25, -17), "copper-ore": (-38, 18, -26, 30), "coal": (12, -36, 25, -24)}
POND = (30, -14, 38, -4)
BUS = [{"name": "fast-transport-belt", "position": {"x": x + 0.5, "y": 0.5}, "direction": 4} for x in range(-20, 21)]
POLE = {"name": "small-electric-pole", "position": {"x": 0.5, "y": -4.5}, "direction": 0}
TAP = {"item": "iron-plate", "from": {"tap": [2.5, 0.5]}, "to": [9, 9, "south"]}


def call(tool, memory, **arguments):
    chosen = tools.TOOLS[tool]
    return chosen.run(layoutkit.validated(chosen.arguments, arguments, tool), tools.Call(memory, Control()))


def changed(path, **fields):
    state = (json.loads(path.read_text()) if path.exists() else {}) | fields
    path.write_text(json.dumps(state))
    return state


def made_per_minute(state, stand_in):
    resources = [{"name": name, "rects": [rect]} for name, rect in PATCHES.items()]
    held = [(e, *load) for e in state["entities"] for load in e.get("holds", {}).items()]
    factory = Factory(
        blueprint=stand_in.string_of([{k: v for k, v in e.items() if k != "holds"} for e in state["entities"]]),
        site=Site(area=(-50, -50, 50, 50), resources=resources, water=[POND]),
        starter=[
            Charge(item=item, amount=n, **dict(zip("xy", stand_in.tiles_of(e)[0], strict=True))) for e, item, n in held
        ],
    )
    simulator = Simulator(factory)
    simulator.advance(900)
    before = simulator.produced
    simulator.advance(300)
    return {item: (count - before[item]) / 5 for item, count in simulator.produced.items()}


async def test_a_base_grows_from_smelting_to_red_and_green_science(tmp_path, stand_in):
    path, plates = tmp_path / "world.json", ["iron-plate", "copper-plate"]
    ground = {
        f"{x},{y}": name
        for name, (left, top, right, bottom) in (PATCHES | {"~": POND}).items()
        for x in range(left, right + 1)
        for y in range(top, bottom + 1)
    }
    changed(path, terrain=ground, short=dict.fromkeys(GAME.items.keys() - {"coal"}, 0), craftable=sorted(EARLY))
    steps = [
        ({"iron-plate": 150, "copper-plate": 60}, []),
        ({"automation-science-pack": 10}, plates),
        ({"logistic-science-pack": 8}, plates),
    ]
    wanted = {}
    for targets, inputs in steps:
        wanted |= targets
        changed(path, locked=sorted(GAME.recipes.keys() - EARLY - wanted.keys()))
        asked = layoutkit.make_request(targets, inputs=inputs, effort="quick")
        server = mcp.Client(stand_in.make_server(path))

        outcome = await extension.extend(asked, server, tmp_path / "plan.json", report=str, centre=(0, 0), radius=45)

        assert (outcome.status, outcome.problems, outcome.by_hand) == ("built", [], [])
        made = made_per_minute(changed(path), stand_in)
        assert {item: rate for item, rate in wanted.items() if made.get(item, 0) < 0.99 * rate} == {}
    assert {entity["name"] for entity in changed(path)["entities"]} <= EARLY
    assert changed(path)["calls"].count("deconstruct") == 4


def test_the_command_taps_the_belt_that_the_game_shows_to_carry_the_input(tmp_path, stand_in, environment):
    path, options = tmp_path / "world.json", tmp_path / "options.json"
    coal = [belt | {"position": belt["position"] | {"y": 6.5}} for belt in BUS]
    cargo = {f"{x},{y}": item for x in range(-20, 21) for y, item in ((0, "iron-plate"), (6, "coal"))}
    changed(path, entities=[*BUS, *coal, POLE], cargo=cargo, character=[0, 3])
    options.write_text('{"effort": "quick", "style": "dense"}')
    words = ["extend", "gears", "30", "--from", "iron", "--radius", "20", "--options", options, "--out", tmp_path / "p"]

    done = subprocess.run(
        [sys.executable, "-m", "layoutkit_mcp", *words, "--json", "--", sys.executable, stand_in.__file__, path],
        capture_output=True,
        env=environment,
    )

    assert json.loads(done.stdout)["status"] == "built", done.stderr
    assert [(old.name, old.y) for old in layoutkit.Plan.load(tmp_path / "p").removed] == [("fast-transport-belt", 0)]


def test_the_tools_plan_on_a_scan_and_an_export_and_say_what_to_take_up(stand_in):
    world, memory = stand_in.World({"entities": [*BUS, POLE], "cargo": {"3,0": "iron-plate"}}), store.Store()
    seen = {"site": f"{world.scan(0, 0, 20)}\n{world.inspect(3, 0)}", "blueprint": world.export(-20, -20, 21, 21)}

    plan = call(
        "plan_factory", memory, target="gears", rate=30, inputs=["iron"], effort="quick", time_limit=600, **seen
    )

    pages = range(1, call("get_build_steps", memory, id=plan.id).pages + 1)
    last = [call("get_build_steps", memory, id=plan.id, page=page) for page in pages][-1]
    assert [(point.x - 0.5, point.y - 0.5) for point in last.deconstruct] == [plan.inputs[0].joins]
    assert last.steps[-1].item == "fast-splitter"
    assert plan.base_per_minute["iron-plate"] > 1600


async def test_a_route_is_built_with_its_tap_and_poles_and_resumes_without_taking_up_more(tmp_path, stand_in):
    path, memory = tmp_path / "world.json", store.Store()
    world = stand_in.World(changed(path, entities=[*BUS, POLE], short={"fast-splitter": 0}))
    nets = [TAP | {"rate": 1000}, {"item": "power", "tiles": [[12, 12]]}]
    with pytest.raises(InputError, match="tier of the belt"):
        call("route", memory, nets=nets, scan=world.scan(0, 0, 20))
    routed = call(
        "route", memory, nets=nets, scan=world.scan(0, 0, 20), blueprint=world.export(-20, -20, 21, 21), belt="red"
    )
    entry = memory.get(routed.id)
    work = work_of(entry.factory, entry.layout(GAME), GAME, (0, 0))

    async def build():
        return await builder.build(work, GAME, mcp.Client(stand_in.make_server(path)), dry_run=False, report=str)

    assert (await build()).status == "failed"
    changed(path, short={})
    outcome = await build()

    assert outcome.status == "built"
    assert "output priority" in outcome.by_hand[0]
    assert routed.bill["small-electric-pole"] >= 2
    assert len(changed(path)["entities"]) == len(BUS) + 1 + outcome.total - 1


def test_the_nets_that_are_done_at_a_timeout_can_be_built():
    memory = store.Store()
    # Without tunnels these two cannot cross, which A* alone cannot prove.
    nets = [
        {"item": "coal", "from": [0, 2, "east"], "to": [4, 2, "east"]},
        {"item": "stone", "from": [2, 0, "south"], "to": [2, 4, "south"]},
    ]

    routed = call("route", memory, nets=nets, area=[0, 0, 4, 4], max_tunnel=0, method="astar")

    assert (routed.status, len(routed.unrouted)) == ("timed_out", 1)
    assert call("get_build_steps", memory, id=routed.id).total_steps == sum(routed.bill.values()) >= 5


def test_a_balancer_can_be_checked_built_and_routed_to():
    memory = store.Store()

    balancer = call("design_balancer", memory, inputs=1, outputs=2, belt="red", time_limit=600)

    assert call("check_blueprint", memory, id=balancer.id).ok
    assert call("get_build_steps", memory, id=balancer.id, origin=[5, 5]).total_steps == sum(balancer.bill.values())
    net = {"item": "coal", "from": [0, 15], "to": balancer.id}
    assert call("route", memory, nets=[net], area=[0, 0, 15, 15], plans={balancer.id: [5, 5]}).status == "optimal"
