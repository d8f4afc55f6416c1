"""A router of your own, scored by layoutkit's benchmark.

It reads a problem on standard input and prints its answer, which is all that the benchmark asks of a router:

    layoutkit bench routing closed-maze --max-size 64 --router astar --command "python examples/router_author.py"

This one is a breadth-first search that lays belts on a bare grid, one net after another. It ignores the cost of curves
and digs no tunnels, so there is plenty to improve.
"""

import json
import sys
from collections import deque

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
SAMPLE = {"grid": ["..#..", "....."], "nets": [{"item": "coal", "from": [0, 0, "east"], "to": [4, 0, "east"]}]}


def ahead(tile, direction):
    return tile[0] + STEPS[direction][0], tile[1] + STEPS[direction][1]


def lay_belt(net, free):
    """The belts of one net, as tiles and directions, or None."""
    start, stop = tuple(net["from"][:2]), tuple(net["to"][:2])
    free = free - {start, ahead(stop, net["to"][2])} | {stop}
    second = ahead(start, net["from"][2])
    came_from, queue = {second: (start, net["from"][2])}, deque([second] if second in free else [])
    while queue:
        tile = queue.popleft()
        if tile == stop:
            belts = [(stop, net["to"][2])]
            while belts[-1][0] != start:
                belts.append(came_from[belts[-1][0]])
            return belts
        for direction in STEPS:
            if (onto := ahead(tile, direction)) in free and onto not in came_from:
                came_from[onto] = tile, direction
                queue.append(onto)
    return None


def solve(problem):
    free = {(x, y) for y, row in enumerate(problem.get("grid", ())) for x, cell in enumerate(row) if cell == "."}
    entities = []
    for net in problem["nets"]:
        belts = lay_belt(net, free) if free and "from" in net else None
        if belts is None:
            return []
        free -= {tile for tile, _ in belts} | {ahead(*belts[0])}
        entities += [{"name": "transport-belt", "x": x, "y": y, "direction": way} for (x, y), way in belts]
    return entities


if __name__ == "__main__":
    text = "" if sys.stdin.isatty() else sys.stdin.read()
    if not text.strip():
        print(f"{__doc__}\nNo problem was given, so here is the answer to {json.dumps(SAMPLE)}", file=sys.stderr)
    print(json.dumps({"entities": solve(json.loads(text) if text.strip() else SAMPLE)}))
