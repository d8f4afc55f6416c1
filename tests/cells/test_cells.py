"""The solver alone, on problems small enough to work out by hand."""

import math
from dataclasses import replace

import pytest

from layoutkit.cells import cache, model
from layoutkit.cells.model import solve_cell
from layoutkit.cells.problem import CellLink, CellMachine, CellProblem, CellTrack, MachinePose


def problem(side=3, belts=2, *, far=True, reach=0, beacons=0, **changes):
    """One machine that drops on its last belt and takes from the others, with poles that cover seven tiles."""
    machine = CellMachine((MachinePose(0, side, side, ()),), True, beacons)
    links = tuple(CellLink(0, belt, True, far, drops=belt == belts - 1) for belt in range(belts))
    base = CellProblem((machine,), (CellTrack(False, reach),) * belts, links, "none", 1, 3, 3 * bool(beacons), 3, 0.5)
    return replace(base, **changes)


def size(cell):
    return cell.period, cell.height


@pytest.mark.parametrize(("belts", "height"), [(1, 5), (2, 6), (3, 8), (4, 9)])
def test_the_least_cell_has_two_belts_on_a_side(belts, height):
    cell = solve_cell(problem(belts=belts), math.inf)

    assert (size(cell), cell.least) == ((3, height), True)


def test_without_long_inserters_each_side_has_one_belt_and_a_third_needs_a_tunnel():
    assert size(solve_cell(problem(far=False), math.inf)) == (3, 7)
    assert solve_cell(problem(belts=3, far=False), math.inf) is None
    diving = solve_cell(problem(belts=3, far=False, reach=7), math.inf)
    assert any(start < stop for start, stop in (track.hidden for track in diving.tracks))


def test_a_tunnel_is_used_only_where_it_saves_its_price():
    cheap, dear = (solve_cell(problem(belts=3, reach=7, tunnel_tiles=price), math.inf) for price in (0.5, 8))

    assert (size(cheap), size(dear)) == ((3, 7), (3, 8))


def test_mirrored_halves_share_their_belts():
    cell = solve_cell(problem(doubling="mirrored", tracks=(CellTrack(False, 0, "may"),) * 2), math.inf)

    assert size(cell) == (3, 6)
    assert [track.shared for track in cell.tracks] == [True, True]


@pytest.mark.parametrize(("beacons", "bands"), [(4, 1), (8, 2)])
def test_a_band_of_beacons_reaches_a_machine_four_times(beacons, bands):
    assert sum(solve_cell(problem(beacons=beacons), math.inf).bands) == bands


def test_more_beacons_than_two_bands_give_have_no_cell():
    assert solve_cell(problem(beacons=9), math.inf) is None


def test_a_solved_cell_is_read_from_the_cache_and_a_damaged_one_is_solved_again(tmp_path, monkeypatch):
    monkeypatch.setenv("LAYOUTKIT_CACHE", str(tmp_path))
    solved = []
    monkeypatch.setattr(model, "solve_cell", lambda *asked: solved.append(asked) or solve_cell(*asked))

    def from_disk():
        cache.stored_cell.cache_clear()
        return cache.cached_cell(problem(), math.inf)

    first = from_disk()
    assert (from_disk(), len(solved)) == (first, 1)
    next((tmp_path / "cells").iterdir()).write_text('{"period": 3')
    assert (from_disk(), len(solved)) == (first, 2)
