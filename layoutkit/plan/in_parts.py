"""Plans that take several designs: the parts of a large factory, and rival seeds."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from layoutkit.lines.schemes import schemes
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.factory import Draft
from layoutkit.plan.dependence import needs_in, with_needs
from layoutkit.plan.design import design_draft, design_whole
from layoutkit.plan.heated import heated_between_parts
from layoutkit.plan.proof import Proven, UnprovenError, prove, prove_districts
from layoutkit.scale.districts import in_districts, repeated
from layoutkit.scale.jobs import best_of_seeds
from layoutkit.scale.split import Part, fits_in_rows, is_large, split, with_time_to_spare
from layoutkit.spec import FactorySpec
from layoutkit.verify.limits import MAX_ENTITIES, MAX_SIMULATED_INSERTERS, MAX_SIMULATED_MACHINES

if TYPE_CHECKING:
    from layoutkit.scale.compose import Composer

_COMPOSING_COST = 1  # of composing and proving again, out of the retry budget
_SHARE_FOR_ONE_PIECE = 0.5  # of the retries
_ENTITIES_PER_MACHINE, _ENTITIES_PER_INSERTER = 8, 6  # with pipes, belts and poles; a generous guess


def design_any_size(spec: FactorySpec, control: Control, executor: Executor | None = None) -> Proven:
    """One that is too large for a single piece is composed of proven parts, and then proven again as a whole."""
    if not is_large(spec):
        return best_of_seeds(design_whole, [spec], lambda proven: _area(proven.draft), control, executor)[0]
    district, count = in_districts(spec)
    if count > 1:
        _require_provable(split(spec))
        control.report(f"Planning one of {count} like districts")
        proven = design_any_size(district, control, executor)
        return prove_districts(spec, repeated(spec.catalogue, spec.frame, proven.draft, count), proven, control)
    if fits_in_rows(spec):
        with suppress(NoSolutionError), control.retries.at_most(_SHARE_FOR_ONE_PIECE):
            in_rows = partial(design_whole, free=False)
            return best_of_seeds(
                in_rows, [with_time_to_spare(spec)], lambda proven: _area(proven.draft), control, executor
            )[0]
    composer, drafts = _design_parts(spec, control, executor)
    for caution in composer.cautions:
        control.report("Composing the parts" + (", with fewer on a belt" if caution > composer.cautions[0] else ""))
        try:
            draft = heated_between_parts(spec, composer.compose(drafts, control, caution), control)
            return prove(spec, with_needs(draft, needs_in(drafts)), control)
        except UnprovenError as error:
            setback = error
            control.report(f"The composed factory failed its proof: {error}")
        if not control.retries.take(_COMPOSING_COST):
            break
    raise NoSolutionError(f"The parts work alone but not together ({setback}). Another `seed` may give a plan.")


def design_part(spec: FactorySpec, control: Control, executor: Executor | None = None) -> Draft:
    """A factory of any size, to be proven with what is built round it."""
    if not is_large(spec):
        return best_of_seeds(design_draft, [spec], _area, control, executor)[0]
    composer, drafts = _design_parts(spec, control, executor)
    return with_needs(composer.compose(drafts, control), needs_in(drafts))


def _design_parts(spec: FactorySpec, control: Control, executor: Executor | None) -> tuple["Composer", Sequence[Draft]]:
    from layoutkit.scale.compose import composer_for  # CP-SAT takes long to import

    parts = split(spec)
    _require_provable(parts)
    copies = sum(part.copies for part in parts)
    control.report(f"Splitting {spec.ratios.machine_count:,} machines into {copies} parts; {len(parts)} to design")
    composer = composer_for(spec, parts)
    return composer, best_of_seeds(design_draft, composer.specs(), _area, control, executor)


def _require_provable(parts: Sequence[Part]) -> None:
    """Counts from the schemes, which can have several times the machines of the ratios."""
    machines = inserters = beacons = 0
    for part in parts:
        scheme = schemes(part.spec)[0]
        machines += part.copies * len(scheme.blocks)
        inserters += part.copies * sum(len(line.stops) for line in scheme.lines)
        beacons += part.copies * sum(block.beacons.count for block in scheme.blocks if block.beacons)
    for what, count, most in (
        ("machines", machines, MAX_SIMULATED_MACHINES),
        ("inserters", inserters, MAX_SIMULATED_INSERTERS),
        ("entities", _ENTITIES_PER_MACHINE * machines + _ENTITIES_PER_INSERTER * inserters + beacons, MAX_ENTITIES),
    ):
        if count > most:
            raise InputError(
                f"This factory would have about {count:,} {what}, and the proof takes {most:,}. "
                "Plan a share of the rate, and build that several times."
            )


def _area(draft: Draft) -> int:
    width, height = draft.layout.size
    return width * height
