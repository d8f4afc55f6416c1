"""Heat pipes and a placed factory negotiate for tiles, as its lines did among themselves.

The heat pipes are laid over whatever is in their way, the placer moves that aside, and they are laid again. Tiles that
the placer would not give up grow dearer. Where that does not end, the factory is stretched.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from layoutkit.heating.heater import Heater
from layoutkit.heating.tree import Bargain
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError, TimedOutError
from layoutkit.model.factory import Draft
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity
from layoutkit.model.masks import Mask
from layoutkit.place.assemble import assemble
from layoutkit.place.compaction import Attempt, first_work
from layoutkit.place.local_search import local_search
from layoutkit.place.reserving import cleared, stretched
from layoutkit.rules.heat import warming_tiles

_STRETCHES = (0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0, 1.3)  # of each side
_ROUNDS = 40  # at one size
_PATIENCE = {"quick": 4, "normal": 7, "thorough": 14}  # rounds without fewer clashes
_MANY_CLASHES, _FEW = 0.05, 4  # a share of the heat pipes, which halves that; and a count, which doubles it
_POLISHING = {"quick": 1, "normal": 6, "thorough": 16}  # rounds after the first without a clash
_POLISHING_WORK = 3_000  # for each block
_COLD_PRICE, _POLISHING_PRICE = 20, 40  # for a piece that no heat pipe is beside, in the placer's units
_CURVE, _TUNNEL = 6, 30  # at the least: a curve cannot dive under a heat pipe, and tunnels take much heat
_WORK_SHARE = 0.03  # of the placer's first work, for one round


def heated_drafts(attempt: Attempt, control: Control) -> Iterator[Draft]:
    """The tightest that can be heated, and then, should that fail its proof, looser ones.

    It goes on when `control` stops the search, as a proof does, since an unheated layout is no result.
    """
    seed = attempt.problem.spec.search.seed
    tuning = replace(
        attempt.tuning,
        curve=max(attempt.tuning.curve, _CURVE),
        tunnel=max(attempt.tuning.tunnel, _TUNNEL),
    )
    attempt = replace(attempt, tuning=tuning)
    for number, share in enumerate(_STRETCHES):
        loose = stretched(attempt, share, seed + number, control.for_proof()) if share else attempt
        if loose and (draft := _negotiated(loose, seed + number, control)):
            yield draft
        control.for_proof().check()


def _negotiated(attempt: Attempt, seed: int, control: Control) -> Draft | None:
    spec, history = attempt.problem.spec, Counter[Tile]()
    bounds, effort = (0, 0, attempt.layout.width - 1, attempt.layout.height - 1), spec.search.effort
    claimed: set[Tile] = set()
    drafts: list[Draft] = []
    polishing, fewest, stalled = _POLISHING[effort], math.inf, 0
    tuning = replace(attempt.tuning, focus=1)
    with local_search(attempt.problem, tuning, attempt.start, seed, control.for_proof()) as search:
        for _ in range(_ROUNDS):
            draft = assemble(replace(attempt, start=replace(attempt.start, origin=(0, 0))))
            heater = Heater(draft, spec, control.for_proof(), Bargain(bounds, claimed, history))
            done = _finished(heater)
            drafts += [done] if done else []
            polishing -= bool(drafts)
            fewest, stalled = (len(heater.clashes), 0) if len(heater.clashes) < fewest else (fewest, stalled + 1)
            patience = _PATIENCE[effort] * (0.5 if fewest > _MANY_CLASHES * len(heater.pipes) else 1 + (fewest <= _FEW))
            if (polishing < 0 or control.stopped) if drafts else stalled >= patience:
                break
            work = int(_WORK_SHARE * first_work(attempt.problem)) * (1 + stalled * (not drafts))
            price, polish = (
                (_POLISHING_PRICE, _POLISHING_WORK * len(attempt.layout.blocks)) if done else (_COLD_PRICE, 0)
            )
            attempt, refused = cleared(search, attempt, heater.claims, _cold(attempt, heater), price, work, polish)
            history.update(refused)
            claimed = heater.claims - refused
    return min(drafts, key=lambda draft: (math.prod(draft.layout.size), len(draft.layout.entities)), default=None)


def _finished(heater: Heater) -> Draft | None:
    try:
        return None if heater.lay() else heater.finished()
    except TimedOutError:
        raise
    except NoSolutionError:
        return None


def _cold(attempt: Attempt, heater: Heater) -> Mask:
    width, height, pipe = attempt.layout.width, attempt.layout.height, attempt.problem.spec.catalogue.heat_pipe
    cold = np.ones((width, height), np.bool_)
    for x, y in {tile for own in heater.pipes for tile in warming_tiles(Entity(pipe.name, *own), pipe)}:
        if 0 <= x < width and 0 <= y < height:
            cold[x, y] = False
    return cold
