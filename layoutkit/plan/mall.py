"""A mall is designed as a strip, so that the player can get at every chest."""

import math
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace

from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError
from layoutkit.plan.design import design_whole
from layoutkit.plan.proof import Proven
from layoutkit.scale.jobs import best_of_seeds
from layoutkit.spec import FactorySpec

# The heights tried. At the first, belts mostly lead the player near enough; at the last, every chest is within reach
# of a long side. A strip is no larger than a square, in whose middle chests are often out of reach.
_HEIGHTS = (28, 22, 18)
_SHARE = 0.4  # of the retries that are left


def design_mall(spec: FactorySpec, control: Control, executor: Executor | None) -> Proven:
    proven = _as_strip(spec, control, executor)
    frame, (width, height) = spec.frame, proven.draft.layout.size
    if width > (frame.max_width or width) or height > (frame.max_height or height):
        raise NoSolutionError(
            f"With the roboports beside it, the mall takes {width} x {height} tiles. "
            "Raise `max_width` or `max_height`, or leave out `robots`."
        )
    return proven


def _as_strip(spec: FactorySpec, control: Control, executor: Executor | None) -> Proven:
    """A limit on the width leaves the shape to the user."""
    frame = spec.frame

    def designed(height: int | None) -> Proven:
        strip = replace(spec, frame=replace(frame, max_height=height))
        return best_of_seeds(design_whole, [strip], lambda p: math.prod(p.draft.layout.size), control, executor)[0]

    lower = [height for height in _HEIGHTS if height < (frame.max_height or math.inf)]
    for height in [] if frame.max_width else lower:
        with suppress(NoSolutionError), control.retries.at_most(_SHARE):
            return designed(height)
    return designed(frame.max_height)
