"""The requests with something that spoils for which no safe factory is known."""

from layoutkit.game.pack import Game
from layoutkit.game.platform import PLATFORM
from layoutkit.game.recycling import is_recycler, recycling_recipes
from layoutkit.game.spoiling import bred_by
from layoutkit.model.errors import InputError
from layoutkit.spec import FactorySpec

_RATIO = "`layoutkit ratio` gives the machines and flows."


def require_safe(spec: FactorySpec) -> None:
    if not (spoiling := spec.ratios.perishables):
        return
    catalogue, machines = spec.catalogue, (spec.game.machines[step.machine] for step in spec.ratios.machines.values())
    obstacles = {
        "in a mall": spec.mall,
        "on a `site`": spec.site,
        "with `tileable`": spec.frame.tileable,
        "without `filters`": not catalogue.filters,
        "without underground belts": catalogue.max_tunnel == 0,
        "with stack inserters alone": {*catalogue.inserters} <= {*spec.game.stack_inserters},
        f"on {spec.ratios.planet}": spec.ratios.heating or spec.ratios.planet == PLATFORM,
        "beside a recycling line": spec.ratios.destroyed,
        "for labs, where a pack is worth its freshness": any(machine.type == "lab" for machine in machines),
    }
    if obstacle := next((words for words, applies in obstacles.items() if applies), None):
        raise InputError(
            f"This factory handles {spoiling[0]}, which spoils, and that is not laid out {obstacle}. "
            "Plan that part by itself, and list what it makes under `inputs`, if that keeps."
        )
    for egg in (item for item in spoiling if spec.game.items[item].hatches):
        _require_no_hatching(spec, egg)


def _require_no_hatching(spec: FactorySpec, egg: str) -> None:
    """An egg is safe only on a belt that always moves, and in a machine that never stops."""
    game, ratios = spec.game, spec.ratios
    steps = ratios.machines.values()
    breeders = [step for step in steps if egg in bred_by(game, game.recipes[step.recipe])]
    users = [step for step in steps if step.taken(egg) and step not in breeders]
    if egg in ratios.targets or egg in ratios.inputs:
        raise InputError(f"Any {egg} on a port's belt would hatch once that stops, so this is not laid out. {_RATIO}")
    for step in users:
        for item in step.products:
            if not _can_be_destroyed(game, item) or any(other.taken(item) for other in steps):
                raise InputError(
                    f"The {egg} in the machines for {item} would hatch once that backs up, and recycling does not "
                    f"simply destroy it, so this is not laid out. {_RATIO}"
                )
    if not breeders:
        raise InputError(f"Only eggs that are bred are laid out, and {egg} is not. {_RATIO}")


def _can_be_destroyed(game: Game, item: str) -> bool:
    recipes = (recycling_recipes(game, recycler).get(item) for recycler in filter(is_recycler, game.machines.values()))
    return any(recipe and [product.item for product in recipe.products] == [item] for recipe in recipes)
