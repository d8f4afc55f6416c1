import pytest

from layoutkit import InputError, route_nets
from layoutkit.grid.belts import find_belt
from layoutkit.grid.board import MAX_JOURNAL, SURFACE, Board, put, reset, roll_back, tile_at
from layoutkit.grid.limits import MARGIN, MAX_TILES
from layoutkit.grid.search import AT_STOP, UNBOUNDED, Search
from layoutkit.jit.decorators import entry
from layoutkit.jit.records import blank


@entry
def count_up_and_undo(board, tile, changes):
    for change in range(changes):
        put(board, SURFACE, tile, 1 + change % 100)
    return roll_back(board)


@entry
def search_belt(board, search):
    return find_belt(board, search)


@pytest.mark.parametrize(("changes", "undone"), [(MAX_JOURNAL, True), (MAX_JOURNAL + 1, False)])
def test_the_journal_says_when_it_cannot_undo(changes, undone):
    board = blank(Board)
    reset(board, 3, 3)

    assert count_up_and_undo(board, 5, changes) == undone
    assert (board.layers[SURFACE, 5] == 0) == undone


@pytest.mark.parametrize(("extra_rows", "fits"), [(0, True), (1, False)])
def test_a_search_needs_a_copy_of_the_map_for_each_stop_and_one_more(extra_rows, fits):
    board, search, stops = blank(Board), blank(Search), 2
    reset(board, 1000 - 2 * MARGIN, MAX_TILES // 1000 // (stops + 1) - 2 * MARGIN + extra_rows)
    board.costs.piece = board.costs.inserter = board.costs.estimate = 1
    query = search.query
    query.start.kind = query.goal.kind = AT_STOP
    query.stop_count, query.max_cost, query.max_expansions = stops, UNBOUNDED, 10_000
    for index in range(stops):
        stop = query.stops[index]
        stop.corner, stop.near = tile_at(board, board.width - 9 + 4 * index, board.height - 1), True
        stop.width = stop.height = 1

    assert search_belt(board, search) == fits
    assert search.frontier.cut_short != fits


def straight_belt(area, x, y):
    return route_nets({"area": area, "nets": [{"item": "coal", "from": [x, y, "east"], "to": [x + 15, y, "east"]}]})


@pytest.mark.parametrize(("area", "x", "y"), [([0, 0, 4095, 255], 4080, 255), ([0, 0, 39_999, 2], 32_760, 1)])
def test_a_long_thin_map_is_routed_to_its_far_end(area, x, y):
    result = straight_belt(area, x, y)

    assert (result.status, result.cost) == ("optimal", 16)


def test_a_map_that_outgrows_the_board_by_its_margin_is_refused():
    with pytest.raises(InputError, match="long and thin"):
        straight_belt([0, 0, 499_999, 1], 0, 0)
