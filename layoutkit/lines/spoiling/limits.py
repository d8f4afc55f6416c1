"""The requests with something that spoils for which no safe factory is known."""

from layoutkit.game.platform import PLATFORM
from layoutkit.game.spoiling import bred_by, hatching
from layoutkit.model.errors import InputError
from layoutkit.spec import FactorySpec


def require_safe(spec: FactorySpec) -> None:
    if not (spoiling := spec.ratios.perishables):
        return
    eggs = hatching(spec.game, spoiling)
    if wanted := hatching(spec.game, spec.ratios.targets):
        raise InputError(
            f"Any {wanted[0]} at an output would hatch once its belt stops, so this is not laid out. "
            "`layoutkit ratio` gives the machines and flows."
        )
    catalogue, machines = spec.catalogue, (spec.game.machines[step.machine] for step in spec.ratios.machines.values())
    obstacles = {
        "in a mall": spec.mall,
        "on a `site`": spec.site,
        "with `tileable`": spec.frame.tileable,
        "without `filters`": not catalogue.filters,
        "without underground belts": catalogue.max_tunnel == 0,
        "with stack inserters alone": {*catalogue.inserters} <= {*spec.game.stack_inserters},
        f"on {spec.ratios.planet}": spec.ratios.heating or (spec.ratios.planet == PLATFORM and [*spoiling] != eggs),
        "beside a recycling line": spec.ratios.destroyed,
        "for labs, where a pack is worth its freshness": any(machine.type == "lab" for machine in machines),
    }
    if obstacle := next((words for words, applies in obstacles.items() if applies), None):
        raise InputError(
            f"This factory handles {spoiling[0]}, which spoils, and that is not laid out {obstacle}. "
            "Plan that part by itself, and list what it makes under `inputs`, if that keeps."
        )
    for egg in eggs:
        _require_no_hatching(spec, egg)


def _require_no_hatching(spec: FactorySpec, egg: str) -> None:
    """An egg is safe only on a belt that always moves, and in a machine that never stops."""
    game, ratios = spec.game, spec.ratios
    steps = ratios.machines.values()
    users = [step for step in steps if step.taken(egg) and egg not in bred_by(game, game.recipes[step.recipe])]
    looped = {item for step in steps for item in step.ingredients if item in step.products} - {*ratios.perishables}
    if slow := next((item for step in users for item in step.ingredients if item in looped), None):
        raise InputError(
            f"The {egg} in its machines could hatch while the loop that makes {slow} starts up. "
            f"Plan {slow} by itself, and list it under `inputs`."
        )
    for item in (item for step in users for item in step.products):
        if any(other.taken(item) for other in steps):
            raise InputError(
                f"The {egg} in the machines for {item} would hatch once that backs up, so those are laid out only "
                f"for a target that nothing here uses. List {item} under `inputs`, or make it without eggs."
            )
