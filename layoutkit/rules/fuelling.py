"""The belt and the inserter that keep a boiler, a reactor or a heating tower in fuel."""

from layoutkit.game.prototypes import Belt, Inserter, Prototype
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.quantity import figure
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.throughput import fits, inserter_rate

_BELT_LOAD, _INSERTER_LOAD = 0.9, 0.85  # of their ratings


def most_fuel_on_a_belt(catalogue: Catalogue) -> float:
    return _capacity(catalogue.belts[-1])


def belt_for_fuel(catalogue: Catalogue, per_minute: float) -> Belt:
    """The slowest that carries so much, or else the best."""
    return next((belt for belt in catalogue.belts if fits(per_minute, _capacity(belt))), catalogue.belts[-1])


def _capacity(belt: Belt) -> float:
    return 2 * _BELT_LOAD * belt.lane_per_minute


def fuel_inserter(catalogue: Catalogue, burner: Prototype, fuel: str, per_minute: float, belt: Belt) -> Inserter:
    """The slowest allowed that keeps up. A burner inserter comes first, since it works through a blackout."""
    able = []
    for name in catalogue.inserters:
        kind, rate = catalogue.game.inserters[name], inserter_rate(catalogue, name)
        runs = kind.energy.source != "burner" or catalogue.game.items[fuel].fuel_category in kind.energy.fuel_categories
        if runs and rate and rate.reach == 1 and fits(per_minute, _INSERTER_LOAD * rate.per_minute("take", belt)):
            able.append((kind.energy.source != "burner", rate.per_minute("take", belt), name))
    if not able:
        raise InfeasibleError(
            f"A {burner.name} burns {figure(per_minute)} {fuel} a minute, and none of the `inserters` can bring that. "
            "Allow a faster one, or choose a richer `fuel`."
        )
    return catalogue.game.inserters[min(able)[2]]
