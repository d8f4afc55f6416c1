"""A factory on a map: the site's builder, joined to the designer and the proof."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace

from layoutkit.model.control import Control
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Draft
from layoutkit.model.site import Site
from layoutkit.place.pinned import pin_mismatch
from layoutkit.plan.base import OverloadError
from layoutkit.plan.dependence import needs_in, with_needs
from layoutkit.plan.extension import extend_base
from layoutkit.plan.in_parts import design_part
from layoutkit.plan.proof import Proven, prove
from layoutkit.site.build import build_on_site
from layoutkit.spec import FactorySpec

# With no time to spare, so many recipes fill their belts in waves, and the rate dips for hours after it is built.
_LONG_CHAIN, _LOAD_OF_A_LONG_CHAIN = 15, 0.94
_WHOLE_MAP = (-1_000_000, -1_000_000, 1_000_000, 1_000_000)


def design_on_site(spec: FactorySpec, control: Control, executor: Executor | None = None) -> Proven:
    cores: list[tuple[FactorySpec, Draft]] = []
    if len(spec.ratios.machines) > _LONG_CHAIN:
        spec = replace(spec, most_load=_LOAD_OF_A_LONG_CHAIN)

    def design(core: FactorySpec) -> Draft:
        draft = next((draft for asked, draft in cores if asked == core), None) or design_part(core, control, executor)
        cores.append((core, draft))
        rates = [
            (p.item, leaves, p.per_minute or 0)
            for leaves in (False, True)
            for p in (draft.inputs, draft.outputs)[leaves]
        ]
        own = [pin for pin in spec.frame.pins if (pin.item, pin.leaves) in {rate[:2] for rate in rates}]
        if mismatch := pin_mismatch(rates, own):
            raise InputError(mismatch)
        return draft

    def build(version: FactorySpec, finish: Callable[[Proven], Proven]) -> Proven:
        def proof(draft: Draft) -> Proven:
            return finish(prove(version, with_needs(draft, needs_in(draft for _, draft in cores)), control))

        return build_on_site(_with_ground(version), design, control, proof, final=OverloadError)

    return extend_base(spec, spec.frame.base, control, build) if spec.frame.base else build(spec, lambda proven: proven)


def _with_ground(spec: FactorySpec) -> FactorySpec:
    """Pins need no site, and where there is nothing to mine, all inputs are supplied."""
    if not (spec.frame.pins or spec.frame.base):
        return spec
    site = spec.site or Site(area=_WHOLE_MAP, power="external")
    supplied = [pin.item for pin in spec.frame.pins if not pin.leaves] if site.resources else spec.ratios.inputs
    return replace(spec, site=site, production=replace(spec.production, inputs=(*spec.production.inputs, *supplied)))
