"""The density benchmark's cases, with the areas that people and another generator needed for the same job.

Areas are bounding boxes, in tiles. The first four human designs are from nagkumar91/factorio-command-center, whose
author ran them in the game. The next three are published tileable science builds, at the rate that they claim. The
peer is storkme/spaghettio at commit 50539b1b, measured from its output; it was allowed Space Age's stack inserters.
"""

from typing import Any

from pydantic import ConfigDict

from layoutkit.model.value import Value


class DensityCase(Value):
    model_config = ConfigDict(extra="ignore")

    id: str
    request: dict[str, Any]
    human_area: int | None = None
    peer_area: int | None = None


class DensityCases(Value):
    """A file of cases."""

    model_config = ConfigDict(extra="ignore")

    cases: tuple[DensityCase, ...]


def _compared(
    item: str, rate: float, inputs: str, assembler: int, belt: str, human: int | None, peer: int | None
) -> DensityCase:
    request = {
        "targets": {item: rate},
        "inputs": inputs.split(),
        "machines": [f"assembling-machine-{assembler}", "electric-furnace"],
        "belt": f"{belt}-transport-belt",
        "capacity_level": 2,
        "ports": "any",
    }
    return DensityCase(id=f"{item}-{rate}{'' if inputs else '-raw'}", request=request, human_area=human, peer_area=peer)


def _own(name: str, item: str, rate: float, **options: Any) -> DensityCase:
    return DensityCase(id=name, request={"targets": {item: rate}, **options})


_PLATES = "iron-plate copper-plate"

CASES = (
    _compared("electronic-circuit", 360, _PLATES, 2, "fast", 171, 414),
    _compared("plastic-bar", 600, "petroleum-gas coal", 2, "fast", 119, 200),
    _compared("advanced-circuit", 187.5, f"{_PLATES} plastic-bar", 2, "fast", 924, 3268),
    _compared("processing-unit", 27, f"{_PLATES} plastic-bar sulfuric-acid", 2, "fast", 868, 2698),
    _compared("automation-science-pack", 90, _PLATES, 2, "fast", 260, None),
    _compared("logistic-science-pack", 90, "iron-plate electronic-circuit", 2, "fast", 336, None),
    _compared("chemical-science-pack", 45, "iron-plate steel-plate advanced-circuit sulfur", 2, "fast", 525, None),
    _compared("automation-science-pack", 60, "", 1, "express", None, 1368),
    _compared("logistic-science-pack", 60, "", 2, "express", None, 3318),
    _compared("military-science-pack", 60, "", 2, "express", None, 4232),
    _compared("chemical-science-pack", 60, "", 2, "express", None, 11620),
    _compared("production-science-pack", 60, "", 3, "express", None, 36480),
    _compared("utility-science-pack", 60, "", 3, "express", None, 60401),
    _compared("electronic-circuit", 1200, "", 2, "express", None, 8568),
    _compared("processing-unit", 120, "", 3, "fast", None, 41168),
    _own("burner-steel", "steel-plate", 30, tier="early"),
    _own("rocket-fuel", "rocket-fuel", 20),
    _own("enrichment", "uranium-235", 2),
    _own(
        "beaconed-circuits",
        "electronic-circuit",
        2700,
        inputs=_PLATES.split(),
        tier="late",
        capacity_level=7,
        ports="any",
        modules="productivity-module-3",
        beacons={"count": 8, "modules": "speed-module-3"},
    ),
)
