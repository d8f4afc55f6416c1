import pytest

from layoutkit.rules.throughput import Margins, TransportRates
from tests.specs import spec_for

INSERTERS = ["inserter", "long-handed-inserter", "fast-inserter", "bulk-inserter"]


# Items a second, measured in the game and published on the Factorio wiki's page on inserters.
@pytest.mark.parametrize(
    ("name", "level", "swing", "belt", "measured"),
    [
        ("inserter", 0, "direct", "transport-belt", 0.86),
        ("fast-inserter", 2, "direct", "transport-belt", 5),
        ("long-handed-inserter", 7, "drop", "transport-belt", 3.1),
        ("fast-inserter", 7, "drop", "fast-transport-belt", 6.42),
        ("bulk-inserter", 7, "drop", "transport-belt", 6.93),
        ("bulk-inserter", 7, "drop", "express-transport-belt", 14.4),
        ("fast-inserter", 2, "take", "fast-transport-belt", 4.29),
        ("bulk-inserter", 7, "take", "express-transport-belt", 15),
    ],
)
def test_ratings_from_game_data_match_the_published_rates(name, level, swing, belt, measured):
    spec = spec_for("pipe", 1, tier="late", inserters=INSERTERS, capacity_level=level)
    transport = TransportRates(spec.catalogue, Margins(1, 1, 1, 1, 1))
    assert transport.rating(name, swing, spec.game.belts[belt]) / 60 == pytest.approx(measured, rel=0.04)
