import json

from layoutkit.game.load import load_game
from layoutkit.model.factory import Factory, Port
from layoutkit.verify.check import check_factory


def as_factory(case):
    game, hands = load_game("space-age-2.0"), case["research"]["hand_size"]
    kinds = {
        name: "stack" if k.waits_for_full_hand else "bulk" if k.bulk else "regular"
        for name, k in game.inserters.items()
    }
    return Factory(
        game=game.name,
        blueprint=case["blueprint"],
        inputs=[Port(item=end["item"], x=end["tile"][0], y=end["tile"][1]) for end in case["feeds"]],
        outputs=[Port(item=end["item"], x=end["tile"][0], y=end["tile"][1]) for end in case["drains"]],
        hand_sizes={name: hands[kind] for name, kind in kinds.items()},
        recipe_productivity=case["research"]["recipe_productivity"],
    )


def test_rates_agree_with_runs_of_the_real_game(shared_data):
    for case in json.loads((shared_data / "measured/factories.json").read_text("utf-8"))["cases"]:
        verdict = check_factory(as_factory(case))
        for item, planned in case["planned_per_s"].items():
            error = verdict.max_per_minute[item] / 60 - case["measured"]["produced_per_s"][item]
            assert abs(error) <= 0.05 * planned, case["id"]
        assert verdict.ok == (case["outcome"] != "dead"), case["id"]
