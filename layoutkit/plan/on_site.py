"""A factory on a map: the site's builder, joined to the designer and the proof."""

from concurrent.futures import Executor

from layoutkit.model.control import Control
from layoutkit.plan.in_parts import design_part
from layoutkit.plan.proof import Proven, prove
from layoutkit.site.build import build_on_site
from layoutkit.spec import FactorySpec


def design_on_site(spec: FactorySpec, control: Control, executor: Executor | None = None) -> Proven:
    return build_on_site(
        spec, lambda core: design_part(core, control, executor), control, lambda draft: prove(spec, draft, control)
    )
