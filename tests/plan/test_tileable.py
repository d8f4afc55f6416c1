from dataclasses import replace

import pytest

from layoutkit import InputError, load_game, plan_factory, simulate
from layoutkit.blueprint.strings import blueprints_in
from layoutkit.blueprint.write import write_blueprint
from layoutkit.model.layout import merged
from layoutkit.rules.poles import wired

PLATES = ["iron-plate", "copper-plate"]


def pasted(plan):
    """The whole chain, as a player would paste it from the plan's figures."""
    game, (dx, dy, copies) = load_game(plan.game), (value for _, value in plan.tiling)
    layout = wired(game, merged(replace(plan.layout).shifted(n * dx, n * dy) for n in range(copies)))
    last = [p.model_copy(update={"x": p.x + (copies - 1) * dx, "y": p.y + (copies - 1) * dy}) for p in plan.outputs]
    return plan.model_copy(update={"blueprint": write_blueprint(layout, game), "outputs": tuple(last)})


@pytest.mark.parametrize(
    ("item", "rate", "options"),
    [
        pytest.param("automation-science-pack", 90, {"inputs": PLATES}, id="a side-loaded input"),
        pytest.param("plastic-bar", 240, {"inputs": ["petroleum-gas"], "ports": "south-north"}, id="a pipe, turned"),
        pytest.param("electronic-circuit", 90, {"inputs": PLATES, "style": "dense"}, id="free machines"),
    ],
)
def test_a_chain_of_copies_delivers_all_their_rates_from_the_last(item, rate, options):
    plan = plan_factory(item, rate, tileable=True, effort="quick", **options)

    assert plan.tiling.copies >= 3
    assert (abs(plan.tiling.dx), abs(plan.tiling.dy)) in ((plan.width, 0), (0, plan.height))
    assert simulate(pasted(plan)).delivered_per_minute[item] >= 0.995 * plan.tiling.copies * rate
    assert blueprints_in(plan.blueprint)[0]["snap-to-grid"] == {"x": plan.width, "y": plan.height}
    assert f"Up to {plan.tiling.copies} copies" in str(plan)


@pytest.mark.parametrize("options", [{"ports": "any"}, {"ports": "west-north"}, {"premixed": True}])
def test_what_cannot_chain_is_refused_by_name(options):
    with pytest.raises(InputError, match=f"cannot be tileable.*`{next(iter(options))}`"):
        plan_factory("gear", 60, tileable=True, **options)
