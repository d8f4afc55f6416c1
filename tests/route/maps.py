"""Small routing problems, and pictures of their answers."""

from layoutkit import RoutingProblem, route_nets
from layoutkit.verify.routes import check_routes

WAYS = ("north", "east", "south", "west")
_ARROWS = "^>v<"


def belt(start, stop, item="iron-plate", **more):
    return {"item": item, "from": start, "to": stop, **more}


def entity(name, x, y, direction="north", **more):
    return {"name": name, "x": x, "y": y, "direction": direction, **more}


def belts(picture):
    """Foreign belts from rows of arrows."""
    return [
        entity("transport-belt", x, y, WAYS[_ARROWS.index(mark)])
        for y, row in enumerate(picture)
        for x, mark in enumerate(row)
        if mark in _ARROWS
    ]


def routed(**fields):
    """The result, once the judge has accepted it at the same cost."""
    problem = RoutingProblem.model_validate(fields)
    result = route_nets(problem)
    if result.solved:
        verdict = check_routes(problem, result.entities)
        assert verdict.faults == ()
        assert verdict.cost == result.cost
    return result


def draw(grid, result):
    """Arrows for belts, [ and ] for a tunnel's entrance and exit, + for a pipe and o for a pipe-to-ground."""
    rows = [list(row) for row in grid]
    for piece in result.entities:
        marks = {"pipe": "+", "pipe-to-ground": "o", "input": "[", "output": "]"}
        rows[piece.y][piece.x] = marks.get(piece.tunnel or piece.name, _ARROWS[piece.direction])
    return ["".join(row) for row in rows]


def bare_problem(random, nets):
    """Belts and pipes between random tiles of a small grid."""
    width, height = random.randint(3, 7), random.randint(3, 6)
    tiles = [[x, y] for x in range(width) for y in range(height)]
    random.shuffle(tiles)
    listed = []
    for number in range(nets):
        if random.random() < 0.35:
            listed.append(
                {
                    "item": ("water", "steam", "lubricant")[number],
                    "tiles": [tiles.pop() for _ in range(random.randint(2, 3))],
                }
            )
        else:
            listed.append(belt(*([*tiles.pop(), random.choice(WAYS)][: random.choice((2, 3, 3))] for _ in range(2))))
    walls = tiles[: int(len(tiles) * random.random() * 0.5)]
    grid = ["".join(".#"[[x, y] in walls] for x in range(width)) for y in range(height)]
    limits = random.choice(({}, {}, {"max_tunnel": 0}, {"max_undergrounds": 1}, {"costs": {"underground": 0.25}}))
    return {"grid": grid, "nets": listed, **limits}


def cluttered_problem(random, nets):
    """Ends on tiles and ports, among entities that face any way. It may be wrongly stated."""
    size, existing = 9, []
    tiles = [[x, y] for x in range(size) for y in range(size)]
    ports = {"from": [], "to": [], "tiles": []}
    if random.random() < 0.5:
        x, y = random.randrange(size - 2), random.randrange(size - 2)
        name, more = random.choice(_LARGE)
        existing.append(entity(name, x, y, random.choice(WAYS), mirror=random.random() < 0.3, **more))
        tiles = [tile for tile in tiles if not (0 <= tile[0] - x < 3 and 0 <= tile[1] - y < 3)]
        ports["from" if "drill" in name else "tiles"] += [{"drop" if "drill" in name else "fluid": [x + 1, y + 1]}] * 3
    random.shuffle(tiles)
    for _ in range(random.randint(4, 16)):
        (name, more, roles), tile = random.choice(_SMALL), tiles.pop()
        existing.append(entity(name, *tile, random.choice(WAYS), **more))
        for role, port in roles.items():
            ports[role].append({port: tile})

    def end(role):
        return random.choice(ports[role]) if ports[role] and random.random() < 0.6 else tiles.pop()

    listed = [
        {"item": "water", "tiles": [end("tiles"), end("tiles")]}
        if random.random() < 0.3
        else belt(end("from"), end("to"))
        for _ in range(nets)
    ]
    ground = {"area": [0, 0, size - 1, size - 1], "clearable": tiles[:6], "clear": random.random() < 0.5}
    return {**ground, "existing": existing, "nets": listed}


_LARGE = (
    ("chemical-plant", {"recipe": "sulfur"}), ("storage-tank", {}), ("electric-mining-drill", {}), ("pumpjack", {}),
)  # fmt: skip
_SMALL = (
    *[("transport-belt", {}, {"from": "belt", "to": "belt"})] * 4,
    ("underground-belt", {"tunnel": "input"}, {"to": "belt"}),
    ("underground-belt", {"tunnel": "output"}, {"from": "belt"}),
    ("inserter", {}, {"from": "drop", "to": "pickup"}),
    ("long-handed-inserter", {}, {"from": "drop", "to": "pickup"}),
    ("pipe", {}, {"tiles": "fluid"}),
    ("pipe", {"carries": ["steam"]}, {}),
    ("pipe-to-ground", {}, {"tiles": "fluid"}),
)
