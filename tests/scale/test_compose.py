"""Parts are kept tiny here, so that a few dozen machines show what thousands would."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from layoutkit import NoSolutionError
from layoutkit.blueprint.read import read_blueprint
from layoutkit.blueprint.strings import blueprints_in, encode_page
from layoutkit.blueprint.write import write_book
from layoutkit.model.control import Control
from layoutkit.model.geometry import Direction
from layoutkit.plan.design import design_whole
from layoutkit.plan.proof import prove
from layoutkit.scale.book import paginate
from layoutkit.scale.cells import TAP_PITCH, spread
from layoutkit.scale.compose import composer_for
from layoutkit.scale.split import LARGEST_PART, is_large, split
from tests.specs import spec_for

_DESIGNS = []


def resolved(targets, **options):
    return spec_for(targets, effort="quick", **options)


def designed(spec):
    if not any(spec == known for known, _ in _DESIGNS):
        _DESIGNS.append((spec, design_whole(spec, Control()).draft))
    return next(draft for known, draft in _DESIGNS if spec == known)


def composed(targets, largest, caution=0, **options):
    """The factory, which has passed the flow check and the simulator as a whole."""
    spec = resolved(targets, **options)
    composer = composer_for(spec, split(spec, largest))
    return prove(spec, composer.compose(list(map(designed, composer.specs())), Control(), caution), Control()).draft


def count(draft, name):
    return sum(entity.name.endswith(name) for entity in draft.layout.entities)


def test_parts_add_up_to_the_targets_and_stay_small():
    targets = {"automation-science-pack": 20, "logistic-science-pack": 20, "utility-science-pack": 300}
    spec = resolved(targets, style="dense")

    parts = split(spec)

    assert is_large(spec)
    assert len(parts) == 2
    assert all(part.spec.ratios.machine_count <= LARGEST_PART for part in parts)
    assert {i: rate * p.copies for p in parts for i, rate in p.spec.ratios.targets.items()} == targets


def test_a_target_stays_with_the_one_that_uses_its_by_products():
    parts = split(resolved({"lubricant": 6000, "plastic-bar": 6000}))

    assert [(len(part.spec.production.targets), part.spec.ratios.surplus) for part in parts] == [(2, {})]


def test_a_small_factory_is_not_split():
    assert not is_large(resolved({"chemical-science-pack": 60}))


@given(st.sets(st.integers(0, 59), min_size=1, max_size=12))
def test_taps_keep_their_pitch_and_their_bounds(ports):
    columns = spread(sorted(ports), 1, 58)

    assert columns[0] >= 1
    assert columns[-1] <= 58
    assert all(east - west >= TAP_PITCH for west, east in pairwise(columns))


def test_a_bus_joins_the_ports_of_different_parts():
    targets = {"automation-science-pack": 60, "plastic-bar": 360}

    joined, apart = (composed(targets, 8, caution, max_height=70) for caution in (0, 2))

    assert count(joined, "splitter") > 0 == count(apart, "splitter")
    assert len(joined.inputs) < len(apart.inputs)
    assert count(joined, "constant-combinator") == len(joined.inputs) + len(joined.outputs)


def test_outputs_of_one_lane_each_become_a_full_belt():
    draft = composed({"iron-plate": 675}, 9, tier="early", max_height=40)

    assert [port.per_minute for port in draft.outputs] == [pytest.approx(675)]


def test_without_tunnels_parts_are_joined_without_any():
    draft = composed({"copper-cable": 1200, "iron-gear-wheel": 300}, 4, inputs="copper, iron", max_tunnel=0)

    assert [port.item for port in draft.outputs] == ["iron-gear-wheel", "copper-cable"]
    assert count(draft, "underground-belt") == 0


def test_pumps_split_a_pipe_that_is_too_long():
    draft = composed({"sulfur": 3000}, 4, max_height=34)

    assert draft.layout.size[0] > 320
    assert count(draft, "pump") >= 2


@pytest.mark.parametrize("ports", ["west-east", "west-west", "north-east", "south-north", "south-east"])
def test_ports_lie_on_the_sides_that_were_asked_for(ports):
    draft = composed({"lubricant": 3000}, 10, ports=ports)
    left, top, right, bottom = draft.layout.bounds

    for side, group in zip(ports.upper().split("-"), (draft.inputs, draft.outputs), strict=True):
        assert not any((p.y - top, right - p.x, bottom - p.y, p.x - left)[Direction[side]] for p in group)


def test_limits_that_are_too_tight_are_named():
    with pytest.raises(NoSolutionError, match="max_width"):
        composed({"sulfur": 3000}, 4, max_height=60, max_width=60)


def test_the_pages_of_a_book_paste_together_into_the_layout():
    game = resolved({"lubricant": 1}).game
    layout = composed({"lubricant": 3000}, 10).layout
    grid, pages = paginate(layout, most=100)

    entities, wires = set(), set()
    for page in blueprints_in(write_book(pages, game, grid=grid)):
        row, column = (int(word) - 1 for word in page["label"].replace(",", "").split()[1::2])
        pasted = read_blueprint(encode_page(page), game).shifted(column * grid, row * grid)
        assert page["snap-to-grid"] == {"x": grid, "y": grid}
        assert len(pasted.entities) <= 100
        entities |= {(e.name, e.x, e.y) for e in pasted.entities}
        wires |= wire_ends(pasted)

    assert len(pages) > 4
    assert entities == {(e.name, e.x, e.y) for e in layout.entities}
    assert wires == wire_ends(layout)


def wire_ends(layout):
    return {frozenset((layout.entities[w.a].centre, layout.entities[w.b].centre)) for w in layout.wires}


def test_what_some_parts_leave_of_their_belts_feeds_the_others():
    draft = composed({"iron-gear-wheel": 1750}, 5, inputs="iron", belt="yellow")

    assert [port.per_minute for port in draft.inputs] == pytest.approx([875] * 4)


def test_a_pipe_serves_no_more_of_a_stack_than_it_can_reach():
    draft = composed({"sulfur": 14400}, 3, inputs="petroleum gas")

    assert draft.layout.size[1] > 320
    assert [port.item for port in draft.inputs].count("water") > 1
