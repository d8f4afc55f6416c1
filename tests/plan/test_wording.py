from dataclasses import replace

from layoutkit.blueprint.read import read_blueprint
from layoutkit.blueprint.write import write_blueprint
from layoutkit.game.load import load_game
from layoutkit.model.factory import Charge, Draft, Port
from layoutkit.model.layout import Entity, Layout
from layoutkit.plan.wording import labelled
from tests.specs import spec_for


def test_a_description_that_is_cut_short_loses_only_ports():
    game = load_game("space-age-2.0")
    bonuses = {"steel-plate": 0.3, "plastic-bar": 0.1}
    spec = spec_for("steel-plate", 60, game=game.name, capacity_level=7, recipe_productivity=bonuses)
    spec = replace(spec, ratios=spec.ratios.model_copy(update={"notes": ("A note.",)}))
    ports = tuple(Port(item=item, x=0, y=y, per_minute=60) for y, item in enumerate(list(game.items)[:40]))
    furnace = Layout((Entity("electric-furnace", 0, 0, 3, 3, recipe="steel-plate"),))
    draft = Draft(furnace, ports, ports, (Charge(item="coal", amount=5, x=1, y=1),))

    text = read_blueprint(write_blueprint(labelled(draft, spec), game), game).description

    assert text.splitlines()[:4] == [
        "Needs inserter capacity bonus 7.",
        "Needs steel-plate productivity +30%.",
        "Start with 5 coal in (1, 1)",
        "A note.",
    ]
    assert "Feed" in text and text.endswith("...")
