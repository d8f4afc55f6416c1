"""A power plant as the request asks for it: within its limits, turned to its ports, with markers and poles."""

from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.factory import Draft
from layoutkit.model.geometry import Direction
from layoutkit.model.request import MAX_MACHINES
from layoutkit.power.fixtures import with_markers, with_poles
from layoutkit.power.nuclear import nuclear_plants
from layoutkit.power.solar import solar_fields
from layoutkit.power.steam import steam_plants
from layoutkit.rules.geometry import at_origin, turned
from layoutkit.spec import FactorySpec

_PLANTS = {"steam": steam_plants, "solar": solar_fields, "nuclear": nuclear_plants}


def power_plant(spec: FactorySpec) -> Draft:
    """The first shape that is within the frame's limits."""
    frame, sizes = spec.frame, []
    if spec.ratios.machine_count > MAX_MACHINES:
        raise InputError(
            f"This plant has {spec.ratios.machine_count:,} buildings, and the limit is {MAX_MACHINES:,}. "
            "Plan a share of the power, and build that several times."
        )
    for draft in _PLANTS[spec.production.generator](spec):
        draft = _facing(spec, at_origin(draft))
        width, height = draft.layout.size
        if width <= (frame.max_width or width) and height <= (frame.max_height or height):
            return with_poles(spec, with_markers(spec, draft))
        sizes.append(f"{width} x {height}")
    raise NoSolutionError(
        f"No shape of this plant is within the limits; the usual one is {sizes[0]} tiles. "
        "Raise `max_width` or `max_height`, turn it with `ports`, or ask for less power."
    )


def _facing(spec: FactorySpec, draft: Draft) -> Draft:
    """Plants are drawn with their inputs in the west, and any output in the east."""
    inputs, outputs = spec.frame.sides or (Direction.WEST, Direction.EAST)
    if draft.outputs and outputs != inputs.opposite:
        raise InputError("Spent fuel leaves a nuclear plant opposite its inputs. Give `ports` such as north-south.")
    for _ in range((inputs - Direction.WEST) % 4 if draft.inputs else 0):
        draft = turned(draft, spec.game)
    return draft
