import pytest

from layoutkit import Control, Direction, InputError, load_game
from layoutkit_mcp.arguments import RouteArguments
from layoutkit_mcp.maps import site_of
from layoutkit_mcp.routing import solve_routes
from layoutkit_mcp.scan import read_scan
from layoutkit_mcp.store import Store

GAME = load_game("base-2.0")
LEGEND = "A = iron-ore\nB = crude-oil\na = inserter\nb = underground-belt\nd = pipe\ne = wooden-chest"


def scan_text(*rows, left=0, top=0, after=""):
    grid = "\n".join(f"{y:>3} {row}" for y, row in enumerate(rows, top))
    head = f"Scanned {len(rows[0])}x{len(rows)} tiles from map ({left}, {top}) (top-left)."
    return f"{head}\n```\n    |\n{grid}\n```\nLegend:\n. = buildable land\nT = tree\n{LEGEND}\n{after}"


def tiles(rects):
    return {
        (x, y) for left, top, right, bottom in rects for x in range(left, right + 1) for y in range(top, bottom + 1)
    }


def routed(scan, net, **options):
    result = solve_routes(RouteArguments(scan=scan, nets=[net], method="astar", **options), Control(), Store())
    return {(entity.x, entity.y): entity.name for entity in result.entities}


def test_a_site_takes_its_letters_from_the_legend_and_its_place_from_the_header():
    site = site_of(read_scan(scan_text("AA.B..", "A.....", "~~..e?", left=-3, top=-1)), GAME)

    ore, oil = site.resources
    assert site.area == (-3, -1, 2, 1)
    assert (ore.name, tiles(ore.rects)) == ("iron-ore", {(-3, -1), (-2, -1), (-3, 0)})
    assert (oil.name, oil.tiles) == ("crude-oil", ((0, -1),))
    assert tiles(site.water) == {(-3, 1), (-2, 1)}
    assert tiles(site.blocked) == {(1, 1), (2, 1)}


def test_a_tree_blocks_the_tiles_that_it_may_spread_to():
    scan = read_scan(scan_text("....", ".T..", "...@"))

    assert tiles(site_of(scan, GAME).blocked) == tiles([(0, 0, 2, 2)])
    assert tiles(site_of(scan, GAME, margins=False).blocked) == {(1, 1)}


def test_a_scan_reads_the_same_from_windows_and_with_chat_after_it():
    clean = scan_text("A.>", "..e")

    assert read_scan("\ufeff" + clean.replace("\n", " \r\n") + "\r\nNew chat:\r\nA = coal\r\n 2 ...") == read_scan(
        clean
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("....\n....", "no line like"),
        (scan_text("...", "..."[:2]), "Row 1"),
        (scan_text("..Z"), "does not explain Z"),
        (scan_text("...", "...").replace("3x2", "3x5"), "should have 5 rows"),
        (scan_text("...", "...").replace("3x2", "6x4").replace("  1 ", "  2 "), "scale: 1"),
    ],
)
def test_a_broken_scan_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_scan(text)


def test_a_route_feeds_a_listed_inserter():
    listed = "  inserter at (4.5, 1.5): picks from nothing at (4.5, 0.5) -> drops into wooden-chest at (4.5, 2.7)"
    scan = scan_text("......", "....a.", "....e.", after=listed)

    assert read_scan(scan).listed[0].direction == Direction.NORTH
    assert set(routed(scan, {"item": "coal", "from": [0, 0], "to": {"pickup": [4, 1]}})) == tiles([(0, 0, 4, 0)])


def test_a_route_tunnels_under_a_scanned_belt():
    pieces = routed(scan_text("...v...", "...v...", "...v..."), {"item": "coal", "from": [0, 1], "to": [6, 1]})

    assert list(pieces.values()).count("underground-belt") == 2
    assert not any(x == 3 for x, _ in pieces)


def test_a_route_keeps_its_tunnel_out_of_line_with_a_scanned_one():
    scan = scan_text("....~....", "....~....", "....~...b", "....~....", "....~....")

    pieces = routed(scan, {"item": "coal", "from": [0, 2], "to": [6, 2]})

    assert {y == 2 for (_, y), name in pieces.items() if name == "underground-belt"} == {False}


def test_a_pipe_never_touches_a_scanned_pipe():
    pieces = routed(scan_text(".......", ".......", "...d...", "......."), {"item": "water", "tiles": [[0, 1], [6, 1]]})

    assert (6, 1) in pieces
    assert pieces.get((3, 1)) != "pipe"


def test_what_other_tools_say_after_a_scan_fills_in_what_it_hides():
    after = (
        "(0.5, 0.5) pipe: NO \N{EM DASH} blocked by tree-04 at (0.3, 0.6)\n"
        "crude-oil (resource) at (3.5, 0.5), facing north. Resource amount left: 450,000."
    )

    site = site_of(read_scan(scan_text("AA.B..B", after=after)), GAME, margins=False)

    assert tiles(site.blocked) == {(0, 0)}
    assert {patch.tiles: patch.well_yield for patch in site.resources[1:]} == {((3, 0),): 1.5, ((6, 0),): 0.2}


def test_an_export_gives_a_route_the_directions_that_a_scan_lacks(stand_in):
    world = stand_in.World({})
    for x, end in ((100.5, "input"), (103.5, "output")):
        world.place(stand_in.Step(item="underground-belt", x=x, y=50.5, direction=4, underground_type=end))
    scan, export = world.scan(104, 50, 6), world.export(98, 44, 110, 56)
    net = {"item": "coal", "from": {"x": 103.5, "y": 50.5, "port": "belt"}, "to": [107.5, 50.5, 4]}

    assert set(routed(scan, net, blueprint=export)) == tiles([(104, 50, 107, 50)])
    described = {"name": "underground-belt", "x": 103, "y": 50, "direction": "east", "tunnel": "output"}
    assert len(routed(scan, net, blueprint=export, existing=[described])) == 4
    with pytest.raises(InputError, match="matches no one place"):
        routed(world.scan(104, 90, 6), net, blueprint=export)


def test_build_steps_describe_what_is_planned():
    planned = [
        {"item": "stone-furnace", "x": 5, "y": 3},
        {"item": "inserter", "x": 4.5, "y": 1.5, "drop_to": {"x": 4.5, "y": 2.5}},
    ]
    net = {"item": "coal", "from": {"x": 0.5, "y": 0.5}, "to": {"pickup": {"x": 4.5, "y": 1.5}}}

    assert set(routed(scan_text(*["......"] * 4), net, planned=planned)) == tiles([(0, 0, 4, 0)])
