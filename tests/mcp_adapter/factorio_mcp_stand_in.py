"""A stand-in for the factorio-mcp server, after its published tools. Run it with the path of a world in JSON.

The world holds `entities` as a blueprint does, `terrain` as {"x,y": symbol or resource}, the `character`'s position,
what it has run `short` of as {item: how many are left}, `locked` recipes and a log of `calls`. Every call saves it.
Where the contract is open, this takes the less convenient reading: jobs outlast the first wait, the character ends up
standing on the last belt, and chat follows every result.
"""

import json
import math
import string
import sys
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, ConfigDict, Field

from layoutkit import load_game

GAME = load_game("base-2.0")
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


class World:
    def __init__(self, state):
        defaults = {"entities": [], "terrain": {}, "character": [-9, -9], "short": {}, "locked": [], "calls": []}
        self.state = defaults | state
        self.standing = {tile: entity for entity in self.state["entities"] for tile in tiles_of(entity)}

    def blocker(self, entity):
        for x, y in tiles_of(entity):
            if other := self.standing.get((x, y)):
                return f"a {other['name']} stands there"
            # A rock is wider than the one tile that a scan shows.
            around = [self.state["terrain"].get(f"{x + dx},{y}") for dx in (-1, 0, 1)]
            if "R" in around or around[1] in SYMBOLS:
                return "something is in the way"
        return None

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

    def place(self, step):
        """Whether the entity was placed, and what went wrong."""
        entity = entity_of(step)
        if why := self.blocker(entity) or (not self.take(step.item, 1) and f"no {step.item} is left"):
            return False, why
        self.state["entities"].append(entity)
        self.standing |= dict.fromkeys(tiles_of(entity), entity)
        if GAME.entities[entity["name"]].type == "transport-belt":
            self.state["character"] = list(tiles_of(entity)[0])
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
    def scan_area(x: float, y: float, radius: Annotated[int, Field(ge=5, le=120)] = 15, scale: int = 0) -> str:
        return answer("scan_area", world.scan(x, y, radius, scale or math.ceil((2 * radius + 1) / 81)))

    @server.tool()
    def build_plan(
        steps: Annotated[list[Step], Field(min_length=1, max_length=100)],
        stop_on_error: bool = False,
        dry_run: bool = False,
        wait_s: Annotated[float, Field(ge=0, le=600)] = 0,
    ) -> str:
        def work():
            placed, failures = 0, []
            for number, step in enumerate(steps, 1):
                stands, why = world.place(step)
                placed += stands
                failures += [f"step {number} failed: {why}"] if why else []
                if why and stop_on_error:
                    break
            detail = " \N{EM DASH} ".join([f"placed {placed}/{len(steps)}", *failures[:5]])
            return detail, bool(failures) if stop_on_error else not placed

        if not dry_run:
            return queue("build_plan", work, wait_s)
        lines = ["Nothing was built."]
        for number, step in enumerate(steps, 1):
            entity = entity_of(step)
            underfoot = tuple(world.state["character"]) in tiles_of(entity)
            if why := world.blocker(entity) or (underfoot and "a character is there"):
                lines.append(f"  step {number} {step.item} at ({step.x}, {step.y}): {why}")
            if step.recipe in world.state["locked"]:
                lines.append(f"step {number}: recipe {step.recipe} is locked")
        return answer("dry_run", "\n".join(lines))

    def change(call, action, x, y, what, wait_s):
        def work():
            why = action(world.standing[math.floor(x), math.floor(y)], what)
            return why or "changed", bool(why)

        return queue(call, work, wait_s)

    @server.tool()
    def set_recipe(x: float, y: float, recipe: str, wait_s: float = 0) -> str:
        return change("set_recipe", world.set_recipe, x, y, recipe, wait_s)

    @server.tool()
    def insert_items(x: float, y: float, items: dict[str, int], wait_s: float = 0) -> str:
        return change("insert_items", world.insert, x, y, items, wait_s)

    return server


if __name__ == "__main__":
    make_server(Path(sys.argv[1])).run()
