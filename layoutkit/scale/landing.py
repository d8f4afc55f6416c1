"""A surface can have only one landing pad, so the part that holds it is never copied."""

from dataclasses import replace

from layoutkit.game.rockets import LANDING_PAD
from layoutkit.model.errors import InputError
from layoutkit.model.ratios import RecipeStep
from layoutkit.spec import FactorySpec

_MOST_MACHINES_WITH_PAD = 1000  # more may be too many to place as one piece


def pad_of(spec: FactorySpec) -> RecipeStep | None:
    steps = spec.ratios.machines.values()
    return next((step for step in steps if spec.game.machines[step.machine].type == LANDING_PAD), None)


def with_pad_apart(spec: FactorySpec, largest: float) -> list[FactorySpec]:
    """A large factory as one for its silos, which can be copied, and one for the pad that all their rockets serve."""
    ratios, production, pad = spec.ratios, spec.production, pad_of(spec)
    if pad is None or ratios.machine_count <= largest:
        return [spec]
    if not any(step.taken(item) for step in ratios.machines.values() for item in pad.products):
        rockets = {item: float(rate * pad.count) for item, rate in pad.ingredients.items()}
        landed = {item: rate for item, rate in production.targets.items() if item in pad.products}
        others = {item: rate for item, rate in production.targets.items() if item not in landed}
        return [
            spec.producing(replace(production, targets=others | rockets)),
            spec.producing(replace(production, targets=landed, inputs=tuple(rockets), supply={})),
        ]
    if ratios.machine_count > _MOST_MACHINES_WITH_PAD:
        items = " and ".join(pad.products)
        raise InputError(
            f"A factory that uses its own {items} stands in one piece round the landing pad. This one has "
            f"{ratios.machine_count:,} machines, and the limit is {_MOST_MACHINES_WITH_PAD:,}. "
            f"Supply {items} through `inputs` and plan it by itself, or use faster machines and modules."
        )
    return [spec]
