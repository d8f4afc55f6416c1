"""`layoutkit warm-up`."""

from layoutkit.cli.output import progress
from layoutkit.model.control import Control


def warm_up() -> None:
    """Compile the search and the simulator now, so that the first plan does not wait for it."""
    from layoutkit.plan import warm

    print("Compiled." if warm.warm_up(Control(report=progress)) else "Already compiled.")
