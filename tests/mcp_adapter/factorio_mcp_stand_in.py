"""A stand-in for the factorio-mcp server, after its published tools. Run it with the path of a world in JSON.

The world holds `entities` as a blueprint does, `terrain` as {"x,y": symbol or resource}, the trees `on_ore` as [x, y],
the `character`'s tile, what it has run `short` of as {item: how many are left}, the items that are `craftable`,
`locked` recipes, the `cargo` of belts as {"x,y": item}, the call that a `rollback` comes before, and a log of `calls`.
Every call saves it.

Where the contract is open, this takes the less convenient reading: jobs outlast the first wait, chat follows every
result, an assembler is placed facing north, all but belts fill their tiles for the character, who walks no further
than it must and steps onto a last belt that is near, and an export is centred on (0, 0).
"""

import base64
import json
import math
import string
import sys
import zlib
from collections import Counter, deque
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, ConfigDict, Field

from layoutkit import load_game

GAME = load_game("base-2.0")
REACH, PLENTY = 10, 5000
STEPS = {0: (0, -1), 4: (1, 0), 8: (0, 1), 12: (-1, 0)}
NOTICE = "[factorio-mcp] the server restarted and rolled back (tick 900 -> 60). Now resubmit what still matters."
CHAT = "\n\nNew chat:\n[chat #1] <visitor> step 1: placed 0/9"
SYMBOLS = {".": "buildable land", "~": "water", "?": "unexplored", "c": "cliff", "T": "tree", "R": "rock", "@": "you"}


class Point(BaseModel):
    x: float
    y: float


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    item: str
    x: float
    y: float
    direction: int | None = Field(None, ge=0, le=15)
    drop_to: Point | None = None
    recipe: str | None = None
    insert: dict[str, int] | None = None
    underground_type: Literal["input", "output"] | None = None


def size_of(name, direction):
    kind = GAME.entities[name]
    return (kind.height, kind.width) if direction in (4, 12) else (kind.width, kind.height)


def tiles_of(entity):
    width, height = size_of(entity["name"], entity["direction"])
    left, top = round(entity["position"]["x"] - width / 2), round(entity["position"]["y"] - height / 2)
    return [(left + dx, top + dy) for dx in range(width) for dy in range(height)]


def entity_of(step):
    direction = step.direction or 0
    if step.drop_to:
        dx, dy = step.drop_to.x - step.x, step.drop_to.y - step.y
        direction = (12 if dx > 0 else 4) if abs(dx) > abs(dy) else (0 if dy > 0 else 8)
        if step.direction not in (None, direction):
            raise ToolError("direction contradicts drop_to")
    name = GAME.items[step.item].places
    x, y = (
        math.floor(value) + 0.5 if side % 2 else math.floor(value + 0.5)
        for value, side in zip((step.x, step.y), size_of(name, direction), strict=True)
    )
    tunnel = {"type": step.underground_type} if step.underground_type else {}
    return {"name": name, "position": {"x": x, "y": y}, "direction": direction, **tunnel}


def string_of(entities):
    """Poles have wired themselves to those in reach."""
    entities = [entity | {"entity_number": number} for number, entity in enumerate(entities, 1)]
    wires = [
        [a["entity_number"], 5, b["entity_number"], 5]
        for a, b in combinations((entity for entity in entities if entity["name"] in GAME.poles), 2)
        if math.dist(a["position"].values(), b["position"].values())
        <= min(GAME.poles[a["name"]].wire_reach, GAME.poles[b["name"]].wire_reach)
    ]
    document = {"blueprint": {"entities": entities, "wires": wires, "version": 2 << 48}}
    return "0" + base64.b64encode(zlib.compress(json.dumps(document).encode())).decode()


def counted(counts):
    return ", ".join(f"{item} x{count}" for item, count in counts.items())


class World:
    def __init__(self, state):
        defaults = {"entities": [], "terrain": {}, "character": [-9, -9], "short": {}, "locked": [], "calls": []}
        self.state = defaults | {"on_ore": [], "craftable": [], "rollback": None, "cargo": {}} | state
        self.standing = {tile: entity for entity in self.state["entities"] for tile in tiles_of(entity)}

    def blocker(self, entity):
        for x, y in tiles_of(entity):
            if other := self.standing.get((x, y)):
                return f"blocked by {other['name']} at ({x + 0.5}, {y + 0.5})"
            if [x, y] in self.state["on_ore"]:
                return f"blocked by tree-01 at ({x + 0.3}, {y + 0.6})"
            # A rock is wider than the one tile that a scan shows.
            around = [self.state["terrain"].get(f"{x + dx},{y}") for dx in (-1, 0, 1)]
            if "R" in around or around[1] in SYMBOLS:
                return "something is in the way"
        # The server turns a pump's box by swapping its axes, so it reaches behind one that faces east or south.
        if entity["name"] == "offshore-pump" and entity["direction"] in (4, 8):
            (x, y), (dx, dy) = tiles_of(entity)[0], STEPS[entity["direction"]]
            if other := self.standing.get((x - dx, y - dy)):
                return f"blocked by {other['name']}"
        return None

    def walk(self, goal, within, off=()):
        """To the first tile that is near enough. Whether there is a way."""
        start = tuple(self.state["character"])
        seen, waiting = {start}, deque([start])
        if math.dist(start, goal) > 40:  # the way across open country is of no interest
            waiting[0] = math.floor(goal[0]), math.floor(goal[1]) - 30
        while waiting and len(seen) < 20_000:
            x, y = tile = waiting.popleft()
            if math.dist((x + 0.5, y + 0.5), goal) <= within and tile not in off:
                self.state["character"] = [x, y]
                return True
            for near in ((x + dx, y + dy) for dx, dy in STEPS.values()):
                is_built = near in self.standing and self.standing[near]["name"] not in GAME.belts
                is_rough = self.state["terrain"].get(f"{near[0]},{near[1]}") in tuple("~cTR")
                if near not in seen and not is_built and not is_rough:
                    seen.add(near)
                    waiting.append(near)
        return False

    def rotate(self, entity, direction):
        entity["direction"] = direction

    def export(self, left, top, right, bottom):
        area = {tile for tile in self.standing if left - 1 < tile[0] < right and top - 1 < tile[1] < bottom}
        dx, dy = round((left + right) / 2), round((top + bottom) / 2)
        entities = [
            {key: value for key, value in entity.items() if key != "holds"}
            | {"position": {"x": entity["position"]["x"] - dx, "y": entity["position"]["y"] - dy}}
            for entity in self.state["entities"]
            if area.intersection(tiles_of(entity))
        ]
        return f"Exported {len(entities)} entities.\nBlueprint string:\n{string_of(entities)}"

    def inspect(self, x, y):
        entity, key = self.standing.get((math.floor(x), math.floor(y))), f"{math.floor(x)},{math.floor(y)}"
        if not entity:
            return f"({x}, {y}): nothing there"
        kind, place = GAME.entities[entity["name"]], "({x}, {y})".format(**entity["position"])
        said = f"{kind.name} ({kind.type}) at {place}, facing north. Health 150."
        if kind.name in GAME.drills:
            ore = next(filter(None, (self.state["terrain"].get(f"{i},{j}") for i, j in tiles_of(entity))), None)
            return said + f" Ore left in its mining area: 9,000 in 9 tiles{f' (mining {ore})' * bool(ore)}."
        load = f"{self.state['cargo'][key]} x4" if key in self.state["cargo"] else "empty"
        lanes = f" On the belt (moving east): left lane (north side): {load}; right lane (south side): empty."
        return said + lanes * (kind.name in GAME.belts)

    def deconstruct(self, x, y):
        """The nearest building within two tiles, whatever it is."""
        entity = min(self.state["entities"], key=lambda e: math.dist(e["position"].values(), (x, y)))
        if math.dist(entity["position"].values(), (x, y)) > 2 or not self.walk((x, y), REACH):
            return "no building of ours within reach", True
        self.state["entities"].remove(entity)
        for tile in tiles_of(entity):
            del self.standing[tile]
        return "demolished 1 building", False

    def steps_of(self, string, anchor_x, anchor_y):
        """What build_blueprint does with its arguments."""
        entities = json.loads(zlib.decompress(base64.b64decode(string[1:])))["blueprint"]["entities"]
        left, top = (min(entity["position"][axis] for entity in entities) for axis in "xy")
        return [
            Step(
                item=entity["name"],
                x=anchor_x + entity["position"]["x"] - left,
                y=anchor_y + entity["position"]["y"] - top,
                direction=entity.get("direction"),
                recipe=entity.get("recipe"),
                underground_type=entity.get("type"),
            )
            for entity in entities
        ]

    def take(self, item, count):
        left = self.state["short"].get(item)
        if left is not None and left >= count:
            self.state["short"][item] -= count
        return left is None or left >= count

    def set_recipe(self, entity, recipe):
        if GAME.entities[entity["name"]].type != "assembling-machine" or recipe in self.state["locked"]:
            return f"the recipe {recipe} cannot be set"
        entity["recipe"] = recipe
        return None

    def insert(self, entity, items):
        for item, count in items.items():
            if not self.take(item, count):
                return f"no {item} to insert"
            entity.setdefault("holds", {})[item] = entity.get("holds", {}).get(item, 0) + count
        return None

    def place(self, step, auto_craft=True):
        """Whether the entity was placed, and what went wrong."""
        entity = entity_of(step)
        if entity["name"].startswith("assembling-machine"):
            entity["direction"] = 0
        if not self.walk(tuple(entity["position"].values()), REACH, off=tiles_of(entity)):
            return False, "couldn't get in range: got stuck"
        crafted = auto_craft and step.item in self.state["craftable"] and step.item not in self.state["locked"]
        if why := self.blocker(entity) or (not (crafted or self.take(step.item, 1)) and f"no {step.item} is left"):
            return False, why
        self.state["entities"].append(entity)
        self.standing |= dict.fromkeys(tiles_of(entity), entity)
        return True, (step.recipe and self.set_recipe(entity, step.recipe)) or self.insert(entity, step.insert or {})

    def scan(self, x, y, radius, scale=1):
        left, top, side = math.floor(x) - radius, math.floor(y) - radius, 2 * radius + 1
        legend = dict(SYMBOLS)

        def letter(name, alphabet):
            known = [symbol for symbol, meaning in legend.items() if meaning == name]
            symbol = known[0] if known else next(c for c in alphabet if c not in legend and c not in "vPE")
            legend[symbol] = name
            return symbol

        def cell(x, y):
            entity, ground = self.standing.get((x, y)), self.state["terrain"].get(f"{x},{y}", ".")
            if [x, y] == self.state["character"]:
                return "@"
            if entity and GAME.entities[entity["name"]].type == "transport-belt":
                return "^>v<"[entity["direction"] // 4]
            if entity:
                return letter(entity["name"], string.ascii_lowercase)
            return ground if ground in SYMBOLS else letter(ground, string.ascii_uppercase)

        xs = range(left, left + side, scale)
        rows = [f"{y:>5} {''.join(cell(x, y) for x in xs)}" for y in range(top, top + side, scale)]
        ruler = " " * 6 + "".join(" " if x % 10 else "|" for x in xs)
        head = f"Scanned {side}x{side} tiles from map ({left}, {top}), north at the top."
        return "\n".join([head, "```", ruler, *rows, "```", "Legend:", *(f"{s} = {m}" for s, m in legend.items())])


def make_server(path):
    world, jobs = World(json.loads(path.read_text(encoding="utf-8"))), []
    server = MCPServer("factorio", log_level="ERROR")

    def answer(call, text, failed=False):
        world.state["calls"].append(call)
        if world.state["rollback"] == call:
            text, world.state["rollback"] = NOTICE + text, None
        path.write_text(json.dumps(world.state), encoding="utf-8")
        if failed:
            raise ToolError(text + CHAT)
        return text + CHAT

    def queue(call, work, wait_s):
        jobs.append(work)
        return answer(call, f"Job #{len(jobs)} ({call}) " + ("is still running." if wait_s else "queued."))

    @server.tool()
    def job_wait(job_id: int) -> str:
        detail, failed = jobs[job_id - 1]()
        return answer("job_wait", f"Job #{job_id} (job) {'failed' if failed else 'done'}: {detail}", failed)

    @server.tool()
    def scan_area(
        x: float | None = None, y: float | None = None, radius: Annotated[int, Field(ge=5, le=120)] = 15, scale: int = 0
    ) -> str:
        x, y = world.state["character"] if x is None else (x, y)
        return answer("scan_area", world.scan(x, y, radius, scale or math.ceil((2 * radius + 1) / 81)))

    @server.tool()
    def build_plan(
        steps: Annotated[list[Step], Field(min_length=1, max_length=100)],
        stop_on_error: bool = False,
        auto_craft: bool = True,
        dry_run: bool = False,
        wait_s: Annotated[float, Field(ge=0, le=600)] = 0,
    ) -> str:
        def work():
            placed, failures = 0, []
            for number, step in enumerate(steps, 1):
                stands, why = world.place(step, auto_craft)
                placed += stands
                failures += [f"step {number} failed: {why}"] if why else []
                if why and stop_on_error:
                    break
            here = [x + 0.5 for x in world.state["character"]]
            last = steps[max(placed - 1, 0)]
            if placed and last.item == "transport-belt" and math.dist(here, (last.x, last.y)) < 3:
                world.walk((last.x, last.y), 0.1)
            detail = " \N{EM DASH} ".join([f"placed {placed}/{len(steps)}", *failures[:5]])
            return detail, bool(failures) if stop_on_error else not placed

        if not dry_run:
            return queue("build_plan", work, wait_s)
        needed = sum((Counter(step.insert or {}) for step in steps), Counter(step.item for step in steps))
        missing = +Counter({item: count - world.state["short"].get(item, PLENTY) for item, count in needed.items()})
        lines = ["Nothing was built.", f"Items needed (placements + inserts): {counted(needed)}."]
        lines.append(f"Missing from your inventory: {counted(missing)}." if missing else "You carry every item needed.")
        for number, step in enumerate(steps, 1):
            entity = entity_of(step)
            underfoot = tuple(world.state["character"]) in tiles_of(entity)
            if why := world.blocker(entity) or (underfoot and "your character is standing in the footprint"):
                lines.append(f"  step {number} {step.item} at ({step.x}, {step.y}): {why}")
            if step.recipe in world.state["locked"]:
                lines.append(f"step {number}: recipe {step.recipe} is locked")
        return answer("dry_run", "\n".join(lines))

    def change(call, action, x, y, what, wait_s):
        def work():
            why = None if world.walk((x, y), REACH) else "couldn't get in range"
            why = why or action(world.standing[math.floor(x), math.floor(y)], what)
            return why or "changed", bool(why)

        return queue(call, work, wait_s)

    @server.tool()
    def set_recipe(x: float, y: float, recipe: str, wait_s: float = 0) -> str:
        return change("set_recipe", world.set_recipe, x, y, recipe, wait_s)

    @server.tool()
    def insert_items(x: float, y: float, items: dict[str, int], wait_s: float = 0) -> str:
        return change("insert_items", world.insert, x, y, items, wait_s)

    @server.tool()
    def rotate_entity(x: float, y: float, direction: int, wait_s: float = 0) -> str:
        return change("rotate_entity", world.rotate, x, y, direction, wait_s)

    @server.tool()
    def walk_to(x: float, y: float, arrive_within: Annotated[float, Field(ge=0.5)] = 1, wait_s: float = 0) -> str:
        def work():
            return ("arrived", False) if world.walk((x, y), arrive_within) else ("got stuck", True)

        return queue("walk_to", work, wait_s)

    @server.tool()
    def check_inventory() -> str:
        carried = +Counter(dict.fromkeys(GAME.items, PLENTY) | world.state["short"])
        return answer("check_inventory", f"agent: {counted(carried)}. Equipped: gun pistol; ammo coal x9; armor none.")

    @server.tool()
    def export_blueprint(x1: float, y1: float, x2: float, y2: float) -> str:
        return answer("export_blueprint", world.export(x1, y1, x2, y2), max(x2 - x1, y2 - y1) > 200)

    @server.tool()
    def deconstruct(x: float, y: float, wait_s: float = 0) -> str:
        return queue("deconstruct", lambda: world.deconstruct(x, y), wait_s)

    @server.tool()
    def inspect_entity(targets: Annotated[list[Point], Field(max_length=16)]) -> str:
        return answer("inspect_entity", "\n".join(world.inspect(point.x, point.y) for point in targets))

    @server.tool()
    def describe_prototype(names: Annotated[list[str], Field(min_length=1, max_length=10)]) -> str:
        states = ("not unlocked yet" if name in world.state["locked"] else "unlocked" for name in names)
        lines = map("{}: item: stack size 50; recipe 1x a -> 1x b, category crafting, {}".format, names, states)
        return answer("describe_prototype", "\n".join(lines))

    return server


if __name__ == "__main__":
    make_server(Path(sys.argv[1])).run()
