import numpy as np
import pytest

from layoutkit import Layout, load_game
from layoutkit.rules.geometry import part
from layoutkit.rules.poles import NoPoleError, connect, cover, pruned

GAME = load_game("base-2.0")
POLE, INSERTER = GAME.poles["small-electric-pole"], GAME.inserters["inserter"]


def read(picture):
    """`+` is a pole, `i` an inserter, `#` a wall and `.` free ground."""
    cells = np.array([list(row) for row in picture.split()]).T
    found = {mark: [tuple(tile) for tile in np.argwhere(cells == mark).tolist()] for mark in "+i"}
    return [part(POLE, tile) for tile in found["+"]], [part(INSERTER, tile) for tile in found["i"]], cells == "."


def columns(poles):
    return sorted(pole.x for pole in poles)


def test_one_pole_covers_what_one_can():
    _, inserters, free = read("i...i....i")

    poles = cover(GAME, POLE, inserters, free, ~free)

    assert len(poles) == 2
    assert columns(poles)[0] == 2


def test_an_inserter_with_no_free_tile_in_reach_is_named():
    _, inserters, free = read(".##i##.")

    with pytest.raises(NoPoleError, match=r"\[3, 0\]"):
        cover(GAME, POLE, inserters, free, ~free)


def test_pruning_keeps_the_poles_that_power_or_link():
    poles, inserters, _ = read("i.+++....+......+.i")

    assert columns(pruned(GAME, poles, inserters)) == [2, 9, 16]


def test_a_line_of_poles_goes_round_what_it_cannot_cross():
    poles, _, free = read("\n".join(["+.##########.+", *["..##########.."] * 9, ".............."]))

    layout = connect(GAME, POLE, Layout(tuple(poles)), free, np.ones_like(free))

    assert len(layout.wires) == len(layout.entities) - 1
    assert any(pole.y == 10 for pole in layout.entities)
    assert all(free[pole.x, pole.y] for pole in layout.entities[2:])


def test_poles_that_nothing_can_join_are_refused():
    poles, _, free = read("+.##########.+")

    with pytest.raises(NoPoleError):
        connect(GAME, POLE, Layout(tuple(poles)), free, np.ones_like(free))
