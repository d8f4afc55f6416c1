import io
import json
import math
from importlib.resources import files
from itertools import combinations
from xml.etree import ElementTree

import pytest
from PIL import Image

from layoutkit import Direction, Entity, Finding, Layout, Port, Site, draw_png, draw_svg, load_game, solve_ratios
from layoutkit.game.load import GAMES
from layoutkit.render import colours
from layoutkit.render.joints import Joints
from layoutkit.render.looks import ALIKE, TABLE, item_colour, item_looks
from layoutkit.render.scene import build_scene
from layoutkit.render.sheet import lay_out

GAME = load_game("base-2.0")
NORTH, EAST, SOUTH, WEST = Direction


def belt(x, y, direction, *carries):
    return Entity("transport-belt", x, y, direction=direction, carries=carries)


def tunnel(x, end, name="underground-belt"):
    return Entity(name, x, 0, direction=EAST, tunnel=end)


def painted(*entities, **options):
    """The colour of the PNG at a map position."""
    layout = Layout(entities)
    image = Image.open(io.BytesIO(draw_png(layout, GAME, **options)))
    sheet = lay_out(build_scene(layout, GAME, **options))
    x0, y0 = sheet.origin
    return lambda x, y: "#" + bytes(image.getpixel((int(x0 + x * sheet.scale), int(y0 + y * sheet.scale)))).hex()


def test_two_items_keep_their_lanes_round_a_curve():
    load = ("iron-plate", "coal")
    left, right = map(item_colour, load)

    at = painted(belt(0, 0, EAST, *load), belt(1, 0, SOUTH, *load), belt(1, 1, SOUTH, *load))

    assert (at(0.1, 0.35), at(0.1, 0.65)) == (left, right)
    assert (at(1.07, 0.35), at(1.07, 0.65)) == (left, right)
    assert (at(1.65, 1.9), at(1.35, 1.9)) == (left, right)
    assert at(1.5, 0.1) == colours.GROUND


def test_an_inserters_arrow_points_the_way_that_items_move():
    yellow = colours.inserter_colour(GAME.inserters["inserter"])

    at = painted(Entity("inserter", 0, 0, direction=WEST))  # it takes from the west

    assert at(0.62, 0.36) == yellow  # the wide base of the arrowhead
    assert at(0.42, 0.36) != yellow


@pytest.mark.parametrize(
    ("feeders", "bend"),
    [
        ([belt(-1, 0, EAST)], -1),
        ([belt(1, 0, WEST)], 1),
        ([belt(-1, 0, EAST), belt(1, 0, WEST)], 0),
        ([belt(-1, 0, EAST), belt(0, 1, NORTH)], 0),
        ([tunnel(-1, "output")], -1),
        ([tunnel(-1, "input")], 0),
    ],
)
def test_a_belt_curves_only_when_one_side_alone_feeds_it(feeders, bend):
    fed = belt(0, 0, NORTH)

    assert Joints([fed, *feeders], GAME).bend(fed) == bend


@pytest.mark.parametrize(
    ("others", "length"),
    [
        ([tunnel(5, "output")], 5),
        ([tunnel(6, "output")], 0),
        ([tunnel(2, "input"), tunnel(4, "output")], 0),
        ([tunnel(2, "output", "fast-underground-belt"), tunnel(4, "output")], 4),
    ],
)
def test_a_tunnel_is_drawn_only_to_its_real_partner(others, length):
    entrance = tunnel(0, "input")

    assert Joints([entrance, *others], GAME).tunnel_length(entrance, EAST, 5) == length


@pytest.mark.parametrize(("recipe", "sides"), [("concrete", (SOUTH,)), ("iron-gear-wheel", ())])
def test_a_pipe_joins_a_machine_only_where_the_recipe_opens_a_port(recipe, sides):
    pipe = Entity("pipe", 1, -1)

    assert Joints([pipe, Entity("assembling-machine-2", 0, 0, 3, 3, recipe=recipe)], GAME).pipe_sides(pipe) == sides


def test_faults_and_a_sites_ground_are_painted():
    site = Site(area=(-9, -9, 9, 9), water=[(2, 0, 3, 0)], resources=[{"name": "coal", "tiles": [(-2, 0)]}])
    fault = Finding(kind="unpowered", x=0, y=0, message="No pole reaches it.")

    at = painted(belt(0, 0, EAST), site=site, faults=[fault])

    assert at(3.5, 0.5) == colours.WATER
    assert at(-1.5, 0.5) not in (colours.GROUND, colours.WATER)
    assert at(0.5, 1.22) == colours.FAULT


def test_the_svg_names_recipes_and_ports_and_keeps_a_label_as_text():
    layout = Layout((Entity("assembling-machine-2", 0, 0, 3, 3, recipe="sulfur"),), label="<script>&\x07")

    svg = ElementTree.fromstring(draw_svg(layout, GAME, [Port(item="water", x=0, y=1, per_minute=1200)]))

    texts = [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]
    assert {"sulfur", "water 1,200/min", "in: water 1,200/min at (0, 1)"} <= set(texts)
    assert any(text.startswith("<script>&") for text in texts)


@pytest.mark.parametrize("far", [(900, 900), (1_000_000, 0), (-2_000_000, 2_000_000)])
def test_a_vast_layout_gives_a_picture_of_bounded_size(far):
    png = draw_png(Layout((belt(0, 0, EAST), belt(*far, EAST))), GAME, max_pixels=1_000_000)

    width, height = Image.open(io.BytesIO(png)).size
    assert width * height < 2_000_000


def test_an_item_has_one_colour_whatever_else_is_in_the_picture():
    items = [*list(GAME.items)[:40], "a-mods-item"]

    together = item_looks(items)

    assert all(item_looks([item])[item].colour == together[item].colour for item in items)
    assert len({look.colour for look in together.values()}) == len(items)


def test_every_shipped_item_has_a_colour_of_its_own():
    items = {item for name in GAMES for item in load_game(name).items}
    table = json.loads(files("layoutkit.render").joinpath(TABLE).read_text(encoding="utf-8"))

    assert items <= table.keys(), "Run python -m layoutkit.render.palette"
    assert len(set(table.values())) == len(table)


def test_the_items_of_a_factory_for_all_science_are_told_apart():
    looks = item_looks(solve_ratios(dict.fromkeys(GAME.labs["lab"].inputs, 60)).flows)

    assert len(looks) > 40
    for a, b in combinations(looks.values(), 2):
        assert a.stripes != b.stripes or math.dist(colours.perceived(a.colour), colours.perceived(b.colour)) >= ALIKE


def test_of_two_items_with_like_colours_one_is_striped():
    at = painted(belt(0, 0, EAST, "copper-ore"), belt(0, 1, EAST, "heavy-oil"))

    assert (at(0.1, 0.5), at(0.1, 1.3)) == (item_colour("copper-ore"), item_colour("heavy-oil"))
    assert at(0.1, 1.5) == colours.DARK


def test_a_long_label_leaves_room_for_the_size():
    svg = ElementTree.fromstring(draw_svg(Layout((belt(0, 0, EAST),), label="word " * 40), GAME))

    assert any(e.text.endswith("... (1 x 1 tiles, 1 entities)") for e in svg.iter("{http://www.w3.org/2000/svg}text"))
