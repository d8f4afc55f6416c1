"""Malls beside players' malls for the same items and inputs."""

import time
from typing import NamedTuple

from layoutkit.model.value import Value
from layoutkit.plan.factory import plan_factory
from layoutkit.plan.warm import warm_up
from layoutkit.verify.simulate import simulate


class MallCase(NamedTuple):
    name: str
    area: int  # the bounding box of the player's blueprint
    inputs: str
    items: str


# Measured from blueprints by Rahbek, Nilaus and TeKillA, as collected in github.com/cornernote/factorio-blueprints at
# c9d5b17f. They predate 2.0, so wires and filter inserters are left out.
CASES = (
    MallCase(
        "Rahbek's belts",
        368,
        "advanced-circuit electronic-circuit iron-gear-wheel iron-plate lubricant",
        "express-splitter express-transport-belt express-underground-belt fast-splitter fast-transport-belt "
        "fast-underground-belt splitter transport-belt underground-belt",
    ),
    MallCase(
        "Nilaus's belts and inserters",
        1280,
        "advanced-circuit electronic-circuit iron-plate lubricant",
        "electric-mining-drill express-splitter express-transport-belt express-underground-belt fast-inserter "
        "fast-splitter fast-transport-belt fast-underground-belt inserter long-handed-inserter radar repair-pack "
        "splitter bulk-inserter transport-belt underground-belt",
    ),
    MallCase(
        "TeKillA's mall",
        3212,
        "advanced-circuit copper-plate electronic-circuit iron-plate lubricant steel-plate stone stone-brick",
        "arithmetic-combinator assembling-machine-2 assembling-machine-3 beacon big-electric-pole cargo-wagon "
        "chemical-plant constant-combinator decider-combinator electric-mining-drill engine-unit express-splitter "
        "express-transport-belt express-underground-belt fast-inserter fast-splitter fast-transport-belt "
        "fast-underground-belt fluid-wagon gate gun-turret heat-exchanger heat-pipe inserter iron-stick lab "
        "locomotive active-provider-chest buffer-chest passive-provider-chest requester-chest storage-chest "
        "long-handed-inserter medium-electric-pole offshore-pump oil-refinery pipe-to-ground power-switch pump "
        "pumpjack radar rail rail-chain-signal rail-signal repair-pack roboport small-lamp speed-module splitter "
        "bulk-inserter steam-turbine steel-chest steel-furnace stone-wall storage-tank substation train-stop "
        "transport-belt underground-belt",
    ),
)
_ALL_RESEARCH = 7


class MallTrial(Value):
    name: str
    items: int
    machines: int
    width: int
    height: int
    share: float  # of the player's area
    fill_minutes: float
    refill_minutes: float  # of the slowest chest
    cpu_seconds: float
    failure: str | None  # with all inserter research, which the plan was not made for

    def __str__(self) -> str:
        return (
            f"{self.name:30}{self.items:3} items {self.machines:3} machines {self.width:4} x {self.height:<3}"
            f"{self.share:5.2f} of the area, full in {self.fill_minutes:.0f} min, refills in "
            f"{self.refill_minutes:.0f}; {self.cpu_seconds:.1f} s {self.failure or ''}"
        ).rstrip()


def try_mall(case: MallCase, style: str, effort: str, seed: int) -> MallTrial:
    warm_up()
    started = time.process_time()
    plan = plan_factory(mall=case.items.split(), inputs=case.inputs.split(), style=style, effort=effort, seed=seed)
    seconds = time.process_time() - started
    return MallTrial(
        name=case.name,
        items=len(plan.stock),
        machines=len(plan.simulation.machines),
        width=plan.width,
        height=plan.height,
        share=plan.area / case.area,
        fill_minutes=plan.simulation.warmup_seconds / 60,
        refill_minutes=max(chest.refills or 0 for chest in plan.simulation.chests) / 60,
        cpu_seconds=seconds,
        failure=simulate(plan, capacity_level=_ALL_RESEARCH).failure,
    )
