"""How fast the server really runs. FLE times its waits and its scores by the wall clock, as if it always kept up."""

import math

from layoutkit_fle.session import Session

_SAMPLE_SECONDS = 20  # two of wall time at FLE's usual speed, against which a command's delay is small
_STEP = 0.05  # so that a plan does not change with every reading
_SLOWEST = 0.25  # below this no factory is made larger: the server needs mending


def server_speed(session: Session) -> float:
    """The game time that passes in FLE's `sleep`, as a share of what is asked for. A paused game counts as 1."""
    before = session.surveyor.state()
    if before.paused:
        return 1
    session.namespace.sleep(_SAMPLE_SECONDS)
    share = (session.surveyor.state().tick - before.tick) / (60 * _SAMPLE_SECONDS)
    return round(min(max(_STEP * math.floor(share / _STEP + 0.25), _SLOWEST), 1), 2)
